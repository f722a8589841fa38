# giselle-fuzz-select without sanitizers is built for speed, from copies of its own.
#
# libFuzzer pays for every counter on every run. The match table has counters of its own, so only the
# code that selects by hand is instrumented.

set(select giselle-fuzz-select)
file(GLOB by_hand CONFIGURE_DEPENDS core/amdgpu/hand*.c)
file(GLOB_RECURSE plain CONFIGURE_DEPENDS core/*.c verify/*.c fuzz/*.c)
list(FILTER plain EXCLUDE REGEX "/(core|verify|fuzz)/(tests|targets)/[^/]*$|/verify/table/[^/]*$")
list(REMOVE_ITEM plain ${by_hand})

add_library(select_by_hand OBJECT ${by_hand})
target_compile_options(select_by_hand PRIVATE -fno-sanitize=fuzzer-no-link
                       -fsanitize-coverage=inline-8bit-counters,pc-table)
target_sources(${select} PRIVATE ${plain} $<TARGET_OBJECTS:select_by_hand>)
target_compile_options(${select} PRIVATE -fno-sanitize=fuzzer-no-link)

if(NOT CMAKE_BUILD_TYPE STREQUAL "None")
  include(CheckIPOSupported)
  check_ipo_supported(RESULT has_lto)
  set_property(TARGET ${select} PROPERTY INTERPROCEDURAL_OPTIMIZATION ${has_lto})
endif()

# -fsanitize=fuzzer also links wrappers of strcmp and memcmp, which gather words for byte mutations.
# This target makes none, and the wrappers would take a sixth of its time.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-runtime-dir OUTPUT_VARIABLE runtimes
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_library(GISELLE_LIBFUZZER NAMES clang_rt.fuzzer clang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}
             PATHS ${runtimes} NO_DEFAULT_PATH)
if(GISELLE_LIBFUZZER AND GISELLE_FUZZING_ENGINE STREQUAL "-fsanitize=fuzzer")
  set_property(TARGET ${select} PROPERTY LINK_LIBRARIES fuzz_campaign ${GISELLE_LIBFUZZER} stdc++)
endif()
