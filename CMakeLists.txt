cmake_minimum_required(VERSION 3.20)
project(giselle VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Proves AMDGPU instruction selection right, or shows the input that breaks it")

option(GISELLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GISELLE_FUZZ "Instrument for coverage and build the libFuzzer targets (needs clang)" OFF)
set(GISELLE_FUZZING_ENGINE -fsanitize=fuzzer CACHE STRING "What links a fuzz target's main")
option(GISELLE_WERROR "Treat warnings as errors" ON)
option(BUILD_TESTING "Build the unit tests" ON)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${GISELLE_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

# Assertions stay on in every configuration: a crash is better than a wrong verdict.
if(GISELLE_SANITIZE)
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g1)
endif()
add_compile_options(-UNDEBUG)
if(GISELLE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3>=4.8.12)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)

include(ci/cmake/targets.cmake)

giselle_library(core/support Threads::Threads PkgConfig::GMP m)
giselle_library(core/tablegen core_support)
giselle_library(core/rules core_tablegen)
giselle_library(core/table core_rules)
giselle_library(core/mir core_support PkgConfig::YAML)
giselle_library(core/select core_table core_mir)
giselle_library(core/isa core_support)
giselle_library(core/amdgpu core_select core_isa)
giselle_library(verify/term core_support PkgConfig::MPFR PkgConfig::GLIB PkgConfig::JANSSON)
giselle_library(verify/solver verify_term PkgConfig::Z3)
giselle_library(verify/spec verify_term core_amdgpu)
giselle_table(verify/table opcode_table verify_spec)
giselle_library(verify/exec verify_spec verify_table)
giselle_library(verify/interp verify_exec)
giselle_library(verify/waits verify_exec)
giselle_library(verify/refine verify_interp verify_waits verify_solver PkgConfig::SQLITE)
giselle_library(verify/rules verify_refine)
giselle_library(fuzz/generate verify_rules)
giselle_library(fuzz/reduce fuzz_generate)
giselle_library(fuzz/campaign fuzz_reduce)
giselle_library(cli/support fuzz_campaign)
giselle_library(cli/compiler cli_support)
giselle_library(cli/report cli_support)
giselle_library(cli/commands cli_compiler cli_report)

giselle_embed(core_tablegen embedded_prelude core/tablegen/prelude *.td)
giselle_embed(core_amdgpu embedded_amdgpu core/amdgpu *.td)
giselle_embed(verify_spec embedded_semantics verify/spec/records *.td)
giselle_embed(fuzz_campaign embedded_faults corpus/findings *.ll *.mir)

add_executable(giselle cli/main.c)
target_link_libraries(giselle PRIVATE cli_commands)
add_custom_target(commit BYPRODUCTS version/commit.h
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
                          -DOUTPUT=${PROJECT_BINARY_DIR}/version/commit.h
                          -P ${PROJECT_SOURCE_DIR}/ci/cmake/commit.cmake VERBATIM)
add_dependencies(giselle commit)
target_include_directories(giselle PRIVATE ${PROJECT_BINARY_DIR}/version)
# The proof cache is keyed by the build id.
target_link_options(giselle PRIVATE LINKER:--build-id,--gc-sections)
set_property(SOURCE cli/main.c cli/report/format_sarif.c
             PROPERTY COMPILE_DEFINITIONS GISELLE_VERSION="${PROJECT_VERSION}")

if(GISELLE_FUZZ)
  giselle_fuzz_targets(fuzz/targets fuzz_campaign)
  # Coverage of the code that makes and judges inputs only slows a target and bloats its corpus.
  foreach(library core_support verify_spec verify_exec verify_interp verify_solver verify_refine
                  verify_waits verify_rules fuzz_generate fuzz_reduce fuzz_campaign)
    target_compile_options(${library} PRIVATE -fno-sanitize=fuzzer-no-link)
  endforeach()
endif()
if(GISELLE_SANITIZE)
  # To optimise these takes longer than the tests spend in them.
  foreach(library verify_exec verify_refine verify_waits verify_rules fuzz_generate fuzz_reduce
                  fuzz_campaign cli_support cli_compiler cli_report cli_commands)
    target_compile_options(${library} PRIVATE -O0)
  endforeach()
endif()
if(GISELLE_FUZZ AND NOT GISELLE_SANITIZE)
  # Their inputs are bred, not patched with the operands of comparisons.
  foreach(library core_rules core_table core_select core_isa core_amdgpu)
    target_compile_options(${library} PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls)
  endforeach()
  include(ci/cmake/fuzz_select.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  giselle_tests(core/tests core_amdgpu)
  giselle_tests(verify/tests verify_rules)
  giselle_tests(fuzz/tests fuzz_campaign)
  # It is the longest, so it starts first.
  set_tests_properties(soundness_test PROPERTIES COST 100)
endif()

include(ci/cmake/package.cmake)
