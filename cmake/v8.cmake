# The one place that knows where V8 comes from. Nothing but V8 may be imported from this library.
find_library(V8_LIBRARY NAMES libnode.so.147 REQUIRED)
find_path(V8_INCLUDE_DIR v8.h PATH_SUFFIXES node REQUIRED)
add_library(v8 INTERFACE)
target_include_directories(v8 SYSTEM INTERFACE ${V8_INCLUDE_DIR})
target_link_libraries(v8 INTERFACE ${V8_LIBRARY})
