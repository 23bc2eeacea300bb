cmake_minimum_required(VERSION 4.4)
project(kmc VERSION 1.0.0 LANGUAGES C)

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "kmc needs GCC 16, and ${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_VERSION}. Name "
                      "another in CC and use a new build folder, or see docs/install.md for conda.")
endif()

set(KMC_CUDA AUTO CACHE STRING "Build the GPU engine: AUTO, ON or OFF")
set(KMC_MPI AUTO CACHE STRING "Build with MPI: AUTO, ON or OFF")
option(KMC_TESTS "Build the unit tests" OFF)
option(KMC_WERROR "Treat warnings as errors" OFF)
option(KMC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# With conda's compiler, conda's headers and libraries must come before the system's.
string(FIND "${CMAKE_C_COMPILER}" "$ENV{CONDA_PREFIX}/" conda_in_compiler_path)
if(DEFINED ENV{CONDA_PREFIX} AND conda_in_compiler_path EQUAL 0)
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
find_package(PNG 1.6 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(EXPAT 2.2 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBCONFIG REQUIRED IMPORTED_TARGET libconfig)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)
# Not every package of spglib has a pkg-config or CMake file.
find_path(SPGLIB_INCLUDE_DIR spglib.h PATH_SUFFIXES spglib REQUIRED)
find_library(SPGLIB_LIBRARY symspg REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE KMC_VERSION="${PROJECT_VERSION}")
# Contraction is off so that the CPU and the GPU round every operation alike.
set(c_flags -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wvla
            -Wstrict-prototypes -Wmissing-prototypes)
if(KMC_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(KMC_SANITIZE)
  # Reports need only the lines, which compile faster than all debugging data.
  list(APPEND c_flags -fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=address,undefined)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")

file(GLOB_RECURSE physics_sources CONFIGURE_DEPENDS physics/*.c)
list(FILTER physics_sources EXCLUDE REGEX "cpu/loops.c$")
add_library(kmc_physics STATIC ${physics_sources})

# The hot loops, once for each instruction set.
function(add_cpu_loops name)
  add_library(${name} OBJECT physics/cpu/loops.c)
  target_compile_definitions(${name} PRIVATE KMC_CPU_LOOPS=${name})
  target_compile_options(${name} PRIVATE -fopenmp-simd ${ARGN})
  target_sources(kmc_physics PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Nothing traps, and saying so lets loops with comparisons use vectors.
  add_cpu_loops(cpu_loops_avx2 -mavx2 -mfma -mbmi -mbmi2 -fno-trapping-math)
  add_cpu_loops(cpu_loops_baseline -O1) # for the few CPUs without AVX2; this builds faster
else()
  add_cpu_loops(cpu_loops_baseline)
endif()

target_include_directories(kmc_physics SYSTEM PRIVATE ${SPGLIB_INCLUDE_DIR})
target_link_libraries(kmc_physics PUBLIC OpenMP::OpenMP_C m
                                  PRIVATE PkgConfig::MUPARSER ${SPGLIB_LIBRARY})

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS io/*.c)
add_library(kmc_io STATIC ${io_sources})
target_link_libraries(kmc_io PUBLIC kmc_physics hdf5::hdf5 hdf5::hdf5_hl PkgConfig::LIBCONFIG
                             PRIVATE PNG::PNG ZLIB::ZLIB EXPAT::EXPAT)
# Later versions of HDF5 change some functions' arguments, unless they are asked not to.
target_compile_definitions(kmc_io PUBLIC H5_USE_110_API)

add_subdirectory(gpu)

file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS app/*.c)
list(FILTER app_sources EXCLUDE REGEX "/(main|mpi|without_mpi)\\.c$")
add_library(kmc_app STATIC ${app_sources})
if(NOT KMC_MPI STREQUAL "OFF")
  find_package(MPI 3.0 QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  target_sources(kmc_app PRIVATE app/ranks/mpi.c)
  target_link_libraries(kmc_app PRIVATE MPI::MPI_C)
elseif(KMC_MPI STREQUAL "ON")
  message(FATAL_ERROR "KMC_MPI is ON, but there is no working mpicc")
else()
  message(STATUS "kmc: building without MPI")
  target_sources(kmc_app PRIVATE app/ranks/without_mpi.c)
endif()
include(app/validate/embed.cmake)
target_link_libraries(kmc_app PUBLIC kmc_io kmc_gpu)
add_executable(kmc app/main.c)
target_link_libraries(kmc PRIVATE kmc_app)
include(install.cmake)

if(KMC_TESTS)
  enable_testing()
  add_subdirectory(validation)
endif()
