# Writes OUTPUT, a C++ file that defines a hash of the files in SOURCES.
foreach(source ${SOURCES})
  file(SHA256 ${source} hash)
  string(SHA256 all "${all}${hash}")
endforeach()
file(WRITE ${OUTPUT}
  "namespace anywarp::jit {\nconst char* compiler_fingerprint() { return \"${all}\"; }\n}\n")
