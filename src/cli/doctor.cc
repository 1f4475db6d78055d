#include <csignal>
#include <cstdio>
#include <ranges>

#include "base/paths.h"
#include "base/whole_file.h"
#include "cli/commands.h"
#include "cli/image.h"
#include "doctor/load.h"
#include "doctor/report.h"
#include "doctor/targets.h"
#include "monitor/control_client.h"
#include "supervisor/own_program.h"
#include "supervisor/service_client.h"

namespace spindle {
namespace {

constexpr Nanos kInterval = 250 * kMillisecond;
constexpr int kIntervalsBetweenProfiles = 4;
constexpr int kFailOnExitCode = 2;

// What is being recorded.
struct Patient {
  std::vector<pid_t> processes() const {
    if (service.empty()) return doctor::family_of(root);
    std::vector<pid_t> all;
    for (const auto& instance : supervisor::service_status(service).value_or({}).instances) {
      if (instance.pid != 0) all.append_range(doctor::family_of(instance.pid));
    }
    return all;
  }

  // Only a process that the doctor started is ended by it.
  void discharge() {
    if (!child) return;
    for (const int number : {SIGTERM, SIGKILL}) {
      kill(-root, number);
      for (int round = 0; round < 200 && doctor::is_running(root); ++round) usleep(10000);
    }
    child->wait();
  }

  std::string name;
  pid_t root = 0;
  std::string service;
  std::optional<io::Process> child;
};

Result<Patient> admit(const std::optional<std::string>& pid, std::vector<std::string> words,
                      const CommandLine& line, bool keeps_stdout) {
  if (pid)
    return doctor::check_process(*pid).transform(
        [&](pid_t root) { return Patient{"process " + *pid, root}; });
  const std::string subject = words.front();
  const bool is_file = access(subject.c_str(), F_OK) == 0;
  if (words.size() == 1 && !(is_file && !paths::extension(subject).empty())) {
    const Result<supervisor::ServiceStatus> status = supervisor::service_status(subject);
    if (status) return Patient{subject, status->pid, subject};
    if (!is_file)
      return fail("there is no file " + json_string(subject) + ", and " + status.error().message());
  }
  words.insert_range(words.begin(), line.flag_words);
  io::Launch launch = supervisor::own_program(std::move(words));
  launch.stdio = {io::Launch::kNothing, keeps_stdout ? STDERR_FILENO : STDOUT_FILENO,
                  STDERR_FILENO};
  launch.is_detached = true;  // Ctrl-C must end the recording before it ends the program.
  std::vector<Fd> pipes;
  return io::Process::spawn(launch, pipes).transform([&](io::Process process) {
    const pid_t root = process.pid();
    return Patient{subject, root, "", std::move(process)};
  });
}

// Returns false if SIGINT, SIGTERM or SIGHUP came, which are blocked.
bool pause_for(Nanos time, const sigset_t& stops) {
  const timespec limit{.tv_sec = time / kSecond, .tv_nsec = time % kSecond};
  return sigtimedwait(&stops, nullptr, &limit) < 0;
}

void record(doctor::Recording& recording, const Patient& patient, std::optional<Nanos> duration,
            const doctor::Load* load, const sigset_t& stops) {
  constexpr Nanos kLongestStartUp = 10 * kSecond;
  // Under load, a program's start is not what is being asked about.
  const auto has_started = [&] {
    return load != nullptr ? load->answered() > 0
                           : monitor::ask_process(patient.root, "stalls").has_value();
  };
  for (const Nanos limit =
           monotonic_now() + std::min(duration.value_or(kLongestStartUp), kLongestStartUp);
       patient.child && !has_started() && doctor::is_running(patient.root) &&
       monotonic_now() < limit;) {
    if (!pause_for(10 * kMillisecond, stops)) return;
  }
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  const std::string until =
      duration ? " of " + number_text(to_seconds(*duration)) + " s" : " s (Ctrl-C ends it)";
  if (!shows_progress)
    std::fprintf(stderr, "Recording %s: 0%s\n", printable(patient.name).c_str(), until.c_str());
  const Nanos end = duration ? monotonic_now() + *duration : INT64_MAX;
  for (int round = 1; doctor::is_running(patient.root); ++round) {
    recording.observe(patient.processes(), round % kIntervalsBetweenProfiles == 0);
    if (shows_progress) {
      std::fprintf(stderr, "\r\x1b[KRecording %s: %.0f%s, %.0f requests",
                   printable(patient.name).c_str(), recording.seconds(), until.c_str(),
                   recording.totals().sum("spindle_http_requests_total"));
    }
    const Nanos left = end - monotonic_now();
    if (left <= 0 || !pause_for(std::min(left, kInterval), stops) || left <= kInterval) break;
  }
  recording.finish(patient.processes());
  if (shows_progress) std::fputs("\r\x1b[K", stderr);
}

std::vector<std::string> failing_verdicts(Arguments& arguments) {
  std::vector<std::string> verdicts;
  const std::string given = arguments.text("--fail-on").value_or("");
  for (const auto piece : std::views::split(given, ',')) {
    const std::string_view name(piece);
    for (const std::string_view known : doctor::kVerdicts) {
      if (name == known || (name == "any" && known != "healthy")) verdicts.emplace_back(known);
    }
    if (name != "any" && !std::ranges::contains(doctor::kVerdicts, name))
      arguments.reject("--fail-on: " + json_string(name) + " is not a verdict");
  }
  return verdicts;
}

Result<void> publish(const doctor::Report& report, const doctor::Recording& recording,
                     const std::string& page, bool as_json) {
  const std::string profile =
      page.substr(0, page.size() - paths::extension(page).size()) + ".cpuprofile";
  const std::string_view script = embedded_image().find("#asset/report").value_or({}).source;
  const Result<void> saved = write_whole_file(page, report.to_html(script)).and_then([&] {
    return write_whole_file(profile, recording.main_threads.to_cpuprofile());
  });
  JsonObject files;
  if (saved) files.text("html", page).text("cpuprofile", profile);
  const std::string text =
      as_json ? report.to_json(files) + "\n"
              : report.to_text() + (saved ? "\nReport: " + printable(page) +
                                                "\nProfile: " + printable(profile) + "\n"
                                          : "");
  std::fputs(text.c_str(), stdout);
  return saved;
}

Result<int> doctor_command(Arguments& arguments) {
  const std::optional<std::string> pid = arguments.text("--pid");
  const std::optional<Nanos> duration = arguments.duration("--duration", kSecond);
  const std::optional<std::string> url = arguments.text("--load");
  const double connections = arguments.number("--connections", 1, 1000).value_or(8);
  const double rate = arguments.number("--rate", 0.1, 1e6).value_or(1000);
  const std::optional<std::string> output = arguments.text("--output");
  const bool as_json = arguments.has("--json");
  const std::vector<std::string> failing = failing_verdicts(arguments);
  const CommandLine line = arguments.runtime_flags();
  Result<std::vector<std::string>> words = arguments.finish(pid ? 0 : 1, pid ? 0 : SIZE_MAX);
  if (!words) return fail(words.error());
  if (const std::string folder(paths::parent(paths::absolute(output.value_or("report"))));
      access(folder.c_str(), W_OK) != 0) {
    return fail("cannot write the report in " + folder + ". Give --output another place");
  }

  sigset_t stops;
  sigemptyset(&stops);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&stops, number);
  sigprocmask(SIG_BLOCK, &stops, nullptr);
  Result<std::unique_ptr<doctor::Load>> load =
      url ? doctor::Load::start(*url, static_cast<size_t>(connections), rate) : nullptr;
  if (!load) return fail(load.error());
  Result<Patient> patient = admit(pid, std::move(*words), line, as_json);
  if (!patient) return fail(patient.error());

  doctor::Recording recording;
  record(recording, *patient, duration, load->get(), stops);
  if (*load && ((*load)->answered() == 0 || 2 * (*load)->refused() > (*load)->answered())) {
    std::fprintf(stderr, "spindle doctor: %s gave %s\n", url->c_str(),
                 (*load)->answered() == 0 ? "no answer" : "mostly errors");
  }
  load->reset();
  patient->discharge();
  if (recording.process_count() == 0)
    return fail(patient->name + " ended before anything could be recorded");

  const doctor::Report report(patient->name, recording);
  const std::string page =
      paths::absolute(output.value_or("doctor-" + std::to_string(patient->root) + ".html"));
  return publish(report, recording, page, as_json).transform([&] {
    return std::ranges::contains(failing, report.verdict()) ? kFailOnExitCode : 0;
  });
}

}  // namespace

const Command kDoctorCommand{"doctor", "SCRIPT|NAME|--pid PID [flags] [-- arguments]",
                             "Say what the bottleneck is, where, and what to do",
                             R"(
  SCRIPT               Run it, and record until it ends or Ctrl-C
  NAME, --pid PID      Attach to a supervised service or a live process, and leave it running
  --duration SECONDS   Stop recording after this long
  --load URL           Meanwhile send GET requests to your server, at this http:// URL
  --rate N             At most this many a second (default 1000)
  --connections N      On this many connections (default 8)
  --output FILE        The HTML report (default doctor-PID.html); the .cpuprofile goes beside it
  --json               Print the findings as JSON
  --fail-on VERDICTS   Exit with 2 on any of these, separated by commas; "any" is all but healthy
)",
                             doctor_command};

}  // namespace spindle
