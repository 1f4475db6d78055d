#pragma once

#include <cstdint>
#include <span>

namespace spindle::js {

// A C++ type as TypeScript sees it. The build writes each binding's declarations from these.
struct TypeInfo {
  enum class Shape : uint8_t {
    kNamed,     // `name`, or `input_name` where a script supplies the value.
    kOptional,  // Of parts[0].
    kArray,     // Of parts[0].
    kTuple,
    kUnion,
    kObject,    // `field_names` pairs with `parts`.
    kCallback,  // `parts` are its arguments.
    kDone,      // A callback that takes an error, or null and parts[0].
    kFunction,  // parts[0] is the result, and the rest are the arguments.
    kWrapped,   // Named by its `js::type` entry.
    kAbsent,    // A parameter that a script does not pass.
  };

  Shape shape = Shape::kNamed;
  const char* name = nullptr;
  const char* input_name = nullptr;
  std::span<const TypeInfo* const> parts;
  std::span<const char* const> field_names;
};

}  // namespace spindle::js
