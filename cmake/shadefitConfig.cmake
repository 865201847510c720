include(CMakeFindDependencyMacro)
enable_language(C)  # for the OpenMP that Ceres looks for
find_dependency(Ceres)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/shadefitTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/shadefitBake.cmake)
