# For CUDA source, whose names are CUDA's and whose tests do odd things on purpose.
Checks:
  - -*
  - bugprone-assert-side-effect
  - bugprone-dangling-handle
  - bugprone-sizeof-container
  - bugprone-suspicious-missing-comma
  - bugprone-suspicious-semicolon
  - bugprone-swapped-arguments
  - bugprone-unused-raii
  - bugprone-use-after-move
  - misc-unused-using-decls
  - modernize-use-nullptr
  - readability-duplicate-include
  - readability-misleading-indentation
WarningsAsErrors: '*'
HeaderFilterRegex: '(^|/)(examples|library|tests)/'
