#include <span>
#include <string>
#include <vector>

#include "cli/process_setup.h"
#include "cli/run.h"
#include "modules/process/title.h"

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments, arguments + count);
  spindle::adopt_title_space({arguments, words.size()});
  spindle::prepare_process();
  return spindle::run_command(words);
}
