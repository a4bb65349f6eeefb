# Retargets OCML from AMD's GPUs to PTX, links it under PARTS and writes the optimised OUTPUT.
# OCML's definitions are weak, so one of the same name in PARTS replaces it.
cmake_minimum_required(VERSION 3.25)

function(run tool)
  execute_process(COMMAND ${TOOLS}/${tool} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(rewrite pattern replacement)
  string(REGEX REPLACE "${pattern}" "${replacement}" ir "${ir}")
  set(ir "${ir}" PARENT_SCOPE)
endfunction()

# The result serves every architecture and both denormal modes.
macro(drop_target_attributes)
  rewrite(" \"(target-cpu|target-features|frame-pointer|denormal-fp-math[^\"]*)\"=\"[^\"]*\"" "")
  rewrite("\n!(llvm.module.flags|llvm.ident|opencl.ocl.version|nvvmir.version) [^\n]*" "")
endmacro()

run(opt -passes=sroa,scalarizer -S ${OCML} -o ocml.ll)
file(READ ocml.ll ir)
drop_target_attributes()
rewrite("\ntarget (triple|datalayout) [^\n]*" "")
rewrite(",? addrspace\\([45]\\)" "")
rewrite("{ convergent " "{ nofree ")

# AMD's instructions, and those that NVPTX lacks, become calls to primitives.cpp.
rewrite("@llvm.amdgcn.class.(f32|f64)\\(" "@llvm.is.fpclass.\\1(")
rewrite("@llvm.((amdgcn[.][a-z0-9.]+|exp|exp2|log|log2|log10|sqrt|ldexp|canonicalize)[.]f(32|64))"
  "@_primitive.\\1")

# Double-word arithmetic needs each rounding where it is written, whatever the user's flags say:
# NVPTX fuses a plain fmul with an fadd, and may make a plain fdiv approximate.
rewrite("%([^ ]+) = fsub (float|double) ([^,\n]+), ([^ ,\n]+)"
  "%minus\\1 = fneg \\2 \\4\n  %\\1 = fadd \\2 \\3, %minus\\1")
rewrite("= f(add|mul|div) ((f|d)[a-z]+) ([^,\n]+), ([^ ,\n]+)(, !fpmath ![0-9]+)?"
  "= call \\2 @llvm.nvvm.\\1.rn.\\3(\\2 \\4, \\2 \\5)")
# The float ones follow -ftz; see `add` in common.h.
rewrite("@llvm.nvvm.(add|mul|div).rn.f\\(" "@_primitive.\\1.f32(")
string(APPEND ir "
declare float @_primitive.add.f32(float, float)
declare float @_primitive.mul.f32(float, float)
declare float @_primitive.div.f32(float, float)
")
rewrite("call (float|double) @llvm.fmuladd" "call \\1 @llvm.fma")
file(WRITE ocml.ll "${ir}")

run(llvm-link --suppress-warnings ${PARTS} ocml.ll -o linked.bc)
# Only libdevice's names and C's stay visible; all the others begin with an underscore.
# Reflection stays in, to be answered by the user's -ftz and -arch. Rare paths stay out of line.
run(opt "-passes=internalize,default<O2>" -nvvm-reflect-enable=false -inline-threshold=100000
  -vectorize-slp=false -vectorize-loops=false
  -force-attribute=__ocmlpriv_trigredlarge_f32:noinline
  "-internalize-public-api-list=__nv_*,[a-z]*" -S linked.bc -o libmath.ll)

file(READ libmath.ll ir)
string(REGEX MATCHALL "\ndeclare [^@]*@(_|llvm.amdgcn)[^(]*" missing "${ir}")
if(missing)
  message(FATAL_ERROR "This version of ${OCML} needs what primitives.cpp lacks: ${missing}")
endif()
drop_target_attributes()
file(WRITE libmath.ll "${ir}")
cmake_path(GET OUTPUT PARENT_PATH folder)
file(MAKE_DIRECTORY ${folder})
run(llvm-as libmath.ll -o ${OUTPUT})
