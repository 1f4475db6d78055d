#pragma once

#include "base/plain_text.h"
#include "doctor/verdict.h"

namespace spindle::doctor {

// A diagnosis, in each of the forms that it is given.
class Report {
 public:
  Report(std::string subject, const Recording& recording);

  const std::string& verdict() const { return findings_.front().verdict; }
  std::string to_text() const;
  // `more` holds further members, such as the paths of the files.
  std::string to_json(JsonObject more) const;
  // One file that needs nothing else. `script` is the page's own code.
  std::string to_html(std::string_view script) const;

 private:
  std::string subject_;
  const Recording& recording_;
  Evidence evidence_;
  std::vector<Finding> findings_;
};

}  // namespace spindle::doctor
