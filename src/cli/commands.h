#pragma once

#include <span>
#include <string_view>

#include "cli/arguments.h"

namespace spindle {

inline constexpr int kInvalidArgumentExitCode = 9;

// `spindle NAME ...`. It returns the exit code, or an error to print.
struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  std::string_view details;  // For `spindle NAME --help`.
  Result<int> (*run)(Arguments& arguments);
};

extern const Command kServeCommand;
extern const Command kReloadCommand;
extern const Command kScaleCommand;
extern const Command kStopCommand;
extern const Command kStatusCommand;
extern const Command kTopCommand;
extern const Command kDoctorCommand;
extern const Command kAskCommand;

inline constexpr std::array kCommands{&kServeCommand,  &kReloadCommand, &kScaleCommand,
                                      &kStopCommand,   &kStatusCommand, &kTopCommand,
                                      &kDoctorCommand, &kAskCommand};

}  // namespace spindle
