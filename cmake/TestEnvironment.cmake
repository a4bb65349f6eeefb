# ctest reads this before it starts any test, and every test inherits what it sets.
set(ENV{ANYWARP_VERIFY} 1)
