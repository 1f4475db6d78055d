cmake_minimum_required(VERSION 4.0)
file(READ package.json manifest)
string(JSON version GET ${manifest} version)
project(spindle VERSION ${version} LANGUAGES CXX)

set(SPINDLE_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LINKER_TYPE MOLD)
# mold cannot read the linker script with which GCC would link libatomic.
string(APPEND CMAKE_EXE_LINKER_FLAGS " -fno-link-libatomic")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# V8 is built without exceptions or RTTI, and no exception may cross its frames.
add_compile_options(-O2 -fno-exceptions -fno-rtti -fno-plt -fno-omit-frame-pointer
                    -fstack-protector-strong -Wall -Wextra -Werror
                    -Wno-missing-field-initializers -Wno-maybe-uninitialized)
add_link_options(LINKER:--as-needed LINKER:-z,relro,-z,now)
if(SPINDLE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${SPINDLE_SANITIZE} -Wno-error)
  add_link_options(-fsanitize=${SPINDLE_SANITIZE})
endif()

include(cmake/v8.cmake)
include(cmake/bindings.cmake)

find_path(LIBRARY_HEADERS openssl/ssl.h REQUIRED)
add_library(libraries INTERFACE)
target_include_directories(libraries INTERFACE src)
target_include_directories(libraries SYSTEM INTERFACE ${LIBRARY_HEADERS})
foreach(name ssl crypto nghttp2 cares z brotlienc brotlidec zstd icuuc icui18n hdr_histogram
             sqlite3 z-ng)
  find_library(LIBRARY_${name} ${name} REQUIRED)
  target_link_libraries(libraries INTERFACE ${LIBRARY_${name}})
endforeach()

# The layers that know nothing of V8.
file(GLOB_RECURSE lower_sources CONFIGURE_DEPENDS
     src/base/*.cc src/loop/*.cc src/io/*.cc src/protocols/*.cc)
add_library(lower OBJECT ${lower_sources})
target_link_libraries(lower PUBLIC libraries)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS
     src/engine/*.cc src/monitor/*.cc src/modules/*.cc)
write_binding_list(${PROJECT_BINARY_DIR}/bindings.cc ${runtime_sources})
add_library(runtime OBJECT ${runtime_sources} ${PROJECT_BINARY_DIR}/bindings.cc)
target_link_libraries(runtime PUBLIC libraries v8)
set_property(SOURCE src/modules/process/versions.cc
             PROPERTY COMPILE_DEFINITIONS SPINDLE_VERSION="${PROJECT_VERSION}")

# Node's DiffieHellman, ECDH and HMAC behave as OpenSSL's older interfaces do.
file(GLOB openssl_sources CONFIGURE_DEPENDS src/modules/crypto/*.cc)
set_property(SOURCE ${openssl_sources} PROPERTY COMPILE_DEFINITIONS OPENSSL_SUPPRESS_DEPRECATED)

add_executable(image_builder src/cli/image_builder.cc)
target_link_libraries(image_builder PRIVATE runtime lower)
set_property(TARGET image_builder PROPERTY RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
include(cmake/image.cmake)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS
     src/cli/*.cc src/doctor/*.cc src/supervisor/*.cc)
list(FILTER command_sources EXCLUDE REGEX image_builder)
add_executable(spindle ${command_sources} ${PROJECT_BINARY_DIR}/image.o)
target_link_libraries(spindle PRIVATE runtime lower)
# Addons find these in the program, before those of the same name in V8's library.
target_link_options(spindle PRIVATE LINKER:--export-dynamic-symbol=napi_*
                    LINKER:--export-dynamic-symbol=node_api_*)

find_package(GTest REQUIRED)
file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS tests/unit/*.cc)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_test_sources})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE lower GTest::gtest_main)

add_executable(floors EXCLUDE_FROM_ALL bench/floors/floors.cc)
target_include_directories(floors PRIVATE src)

include(cmake/fuzz.cmake)
