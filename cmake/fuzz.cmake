# The libFuzzer targets of tests/fuzz, as build/fuzz/NAME. Only clang has libFuzzer, so it compiles
# each target and the sources under test, and all else comes from the ordinary build.
find_program(CLANG clang REQUIRED)
set(fuzz_flags --driver-mode=g++ -std=c++23 -O1 -g1 -fno-exceptions -fno-rtti -D_GLIBCXX_ASSERTIONS
               -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
get_target_property(fuzz_libraries libraries INTERFACE_LINK_LIBRARIES)
add_library(fuzz_rest STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:runtime> $<TARGET_OBJECTS:lower> image.o)
add_custom_target(fuzzers)

function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND src/ OUTPUT_VARIABLE sources)
  foreach(source tests/fuzz/${name}.cc ${sources})
    string(MAKE_C_IDENTIFIER ${source} stem)
    set(object fuzz/${name}.objects/${stem}.o)
    list(APPEND objects ${object})
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${CLANG} ${fuzz_flags} -I${PROJECT_SOURCE_DIR}/src -isystem ${V8_INCLUDE_DIR}
              -isystem ${LIBRARY_HEADERS} -MMD -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
      DEPENDS ${source}
      DEPFILE fuzz/${name}.objects/${stem}.d)
  endforeach()
  cmake_path(GET V8_LIBRARY PARENT_PATH library_folder)
  add_custom_command(
    OUTPUT fuzz/${name}
    COMMAND ${CLANG} ${fuzz_flags} -fuse-ld=mold -o fuzz/${name} ${objects} $<TARGET_FILE:fuzz_rest>
            -Wl,--as-needed,-rpath,${library_folder} ${fuzz_libraries} ${V8_LIBRARY}
    DEPENDS ${objects} fuzz_rest)
  add_custom_target(fuzz_${name} DEPENDS fuzz/${name})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_fuzzer(clone engine/plain_reader.cc)
add_fuzzer(control monitor/admin.cc monitor/control.cc monitor/exchange_server.cc
                   monitor/exposition.cc)
add_fuzzer(env modules/util/env_file.cc)
add_fuzzer(exports modules/module/package.cc modules/module/package_map.cc base/paths.cc)
add_fuzzer(http protocols/http1/grammar.cc protocols/http1/parser.cc protocols/http1/scanner.cc
                protocols/http1/untidy_lines.cc)
add_fuzzer(ipc io/message_channel.cc monitor/link.cc)
add_fuzzer(url modules/url/percent.cc modules/url/quick_parser.cc)

# Never built: it tells clang-tidy and editors how the targets compile.
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cc)
add_library(fuzz_commands OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_commands PRIVATE libraries v8)
