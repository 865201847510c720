# shadefit_bake(<target> RECIPE <file> [OUTPUT <folder>] [REPORT])
#
# Bakes a recipe during the build, and again whenever a file that it read has changed. OUTPUT is
# <target> in the build folder by default. C++ code gets the headers by linking to <target>. A
# command that compiles shaders lists ${<target>_STAMP} under DEPENDS.
function(shadefit_bake target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "REPORT" "RECIPE;OUTPUT" "")
  if(NOT arg_RECIPE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write shadefit_bake(<target> RECIPE <file> [OUTPUT <folder>] [REPORT])")
  endif()
  find_program(SHADEFIT_COMMAND shadefit REQUIRED)
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT ${target})
  endif()
  cmake_path(ABSOLUTE_PATH arg_RECIPE)
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.stamp")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND "${SHADEFIT_COMMAND}" bake "${arg_RECIPE}" -o "${arg_OUTPUT}" --stamp "${stamp}"
            --depfile "${stamp}.d" $<$<NOT:$<BOOL:${arg_REPORT}>>:--no-report>
    DEPENDS "${arg_RECIPE}"
    DEPFILE "${stamp}.d"
    COMMENT "Baking ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_bake ALL DEPENDS "${stamp}")

  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_bake)
  target_include_directories(${target} INTERFACE "${arg_OUTPUT}/shaders/cpp")
  # Ninja does not know the headers' names beforehand, so it would see their change one build late.
  # Including the empty stamp makes each object file wait for the bake.
  target_compile_options(${target} INTERFACE "$<IF:$<CXX_COMPILER_ID:MSVC>,/FI,-include>${stamp}")
  set(${target}_STAMP "${stamp}" PARENT_SCOPE)
endfunction()
