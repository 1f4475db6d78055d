# Writes the definition of all_bindings(): NAME_binding.cc contributes kNameBinding.
function(write_binding_list output)
  set(declarations "")
  set(addresses "")
  foreach(source IN LISTS ARGN)
    if(source MATCHES "/([a-z0-9_]+_binding)\\.cc$")
      string(REPLACE "_" ";" words ${CMAKE_MATCH_1})
      set(symbol k)
      foreach(word IN LISTS words)
        string(SUBSTRING ${word} 0 1 initial)
        string(SUBSTRING ${word} 1 -1 rest)
        string(TOUPPER ${initial} initial)
        string(APPEND symbol ${initial}${rest})
      endforeach()
      string(APPEND declarations "extern const js::Module ${symbol};\n")
      string(APPEND addresses "&${symbol}, ")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT [[
#include "engine/engine.h"
namespace spindle {
@declarations@
Engine::Bindings all_bindings() {
  static constexpr const js::Module* kAll[] = {@addresses@};
  return kAll;
}
}
]] @ONLY)
endfunction()
