#include "supervisor/supervisor.h"

#include <sys/wait.h>

#include <algorithm>

#include "base/plain_text.h"
#include "loop/signals.h"
#include "monitor/admin.h"
#include "monitor/control_client.h"
#include "monitor/exposition.h"
#include "supervisor/app.h"
#include "supervisor/service_client.h"
#include "supervisor/service_manager.h"

namespace spindle::supervisor {
namespace {

using monitor::ExchangeServer;
using Reply = ExchangeServer::Reply;

struct Service {
  std::unique_ptr<ExchangeServer> control;
  std::unique_ptr<App> app;
  std::vector<Reply> awaiting_end;
  bool was_ready = false;
};

Result<AppConfig> load_app(const Request& request, const std::string& name) {
  return load_configuration(request).and_then([&](Configuration loaded) -> Result<AppConfig> {
    const auto app = std::ranges::find(loaded.apps, name, &AppConfig::name);
    if (app == loaded.apps.end())
      return fail(request.file + " no longer has an app called " + name);
    return std::move(*app);
  });
}

class Supervisor : Pinned {
 public:
  Supervisor(Loop& loop, const monitor::Settings& settings)
      : loop_(loop),
        settings_(settings),
        hold_(loop, true),
        next_reassurance_(loop.timers(), [this] { reassure(); }) {}

  Result<void> add(const Request& request, AppConfig config) {
    const std::string name = config.name;
    Service& service = services_.emplace_back();
    auto control =
        ExchangeServer::open(loop_, service_address(name), ExchangeServer::Access::kOwner,
                             std::bind_front(&Supervisor::serve_command, this, std::ref(service)));
    if (!control && control.error().number() == EADDRINUSE) {
      return fail("the name " + json_string(name) +
                  " is in use. Stop that service, or give another --name");
    }
    if (!control) return fail(control.error());
    service.control = std::move(*control);
    return Release::open(std::move(config)).transform([&](std::shared_ptr<const Release> release) {
      service.app = std::make_unique<App>(
          loop_, std::move(release), [request, name] { return load_app(request, name); },
          [this] { review(); });
    });
  }

  Result<int> run() {
    auto signals = Signals::open(loop_, [this](int number) { on_signal(number); });
    if (!signals) return fail(signals.error());
    for (const int number : {SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD})
      std::ignore = (*signals)->subscribe(number);
    Result<std::unique_ptr<ExchangeServer>> admin;
    if (settings_.admin) {
      admin = monitor::open_admin_port(
          loop_, *settings_.admin,
          {.unready =
               [this] {
                 return is_stopping_ ? "draining" : all_blocked_past(settings_.ready_limit, true);
               },
           .dead = [this] { return all_blocked_past(settings_.live_limit, false); },
           .metrics = [this](Reply reply) { gather_metrics(std::move(reply)); }});
    }
    if (!admin) return fail(admin.error());
    reassure();
    loop_.run();
    for (const Service& service : services_) service.app->flush_output();
    return std::ranges::any_of(services_,
                               [](const Service& service) { return service.app->has_failed(); })
               ? 1
               : 0;
  }

 private:
  bool serve_command(Service& service, std::string_view received, const Reply& reply) {
    constexpr std::string_view kScale = "scale ";
    if (!received.contains('\n')) return false;
    const std::string_view command = received.substr(0, received.find('\n'));
    const auto answer = [reply](const Result<void>& outcome) {
      reply(outcome ? "ok\n" : outcome.error().message() + "\n");
    };
    const std::optional<size_t> count =
        command.starts_with(kScale) ? parse_instances(command.substr(kScale.size())) : std::nullopt;
    if (command == "status") {
      reply(service.app->to_json() + "\n");
    } else if (command == "reload") {
      reload(*service.app, answer);
    } else if (count) {
      service.app->scale(*count, answer);
    } else if (command == "stop") {
      service.awaiting_end.push_back(reply);
      service.app->stop();
    } else {
      reply("The commands are status, reload, scale COUNT and stop\n");
    }
    return true;
  }

  void reload(App& app, const App::Done& done) {
    if (reloads_++ == 0) service_manager::notify_reloading();
    app.reload([this, &app, done](const Result<void>& outcome) {
      const std::string problem = outcome ? "" : outcome.error().message();
      say(app.config().name + (outcome ? " reloaded"
                                       : " was not reloaded, and goes on as it was: " +
                                             problem.substr(0, problem.find('\n'))));
      if (--reloads_ == 0 && !is_stopping_) service_manager::notify("READY=1");
      if (done) done(outcome);
    });
  }

  void on_signal(int number) {
    if (number == SIGCHLD) return reap_orphans();
    const bool stops = number == SIGTERM || number == SIGINT || number == SIGQUIT;
    // A terminal's user who presses Ctrl-C twice does not want to wait.
    const bool at_once = stops && std::exchange(is_stopping_, true) && number != SIGTERM;
    if (stops) service_manager::notify("STOPPING=1");
    for (Service& service : services_) {
      if (stops) {
        service.app->stop(at_once);
      } else if (number == SIGHUP) {
        reload(*service.app, nullptr);
      } else {
        for (const auto& instance : service.app->instances()) instance->signal(number);
      }
    }
  }

  // As a container's first process we inherit every orphan. An instance is reaped by its owner.
  void reap_orphans() const {
    siginfo_t ended{};
    while (getpid() == 1 && waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid != 0) {
      for (const Service& service : services_) {
        if (std::ranges::contains(service.app->instances(), ended.si_pid, &Instance::pid)) return;
      }
      waitpid(std::exchange(ended.si_pid, 0), nullptr, WNOHANG);
    }
  }

  void review() {
    reap_orphans();
    for (Service& service : services_) {
      if (service.app->is_ready() && !std::exchange(service.was_ready, true)) {
        const size_t count = service.app->instances().size();
        say(service.app->config().name + " is serving, with " + std::to_string(count) +
            (count == 1 ? " instance" : " instances"));
        if (std::ranges::all_of(services_, &Service::was_ready)) service_manager::notify("READY=1");
      }
      if (!service.app->has_ended()) continue;
      for (const Reply& reply : std::exchange(service.awaiting_end, {})) reply("ok\n");
      // Its name is free again, once the replies are out of the way.
      if (service.control) loop_.after_close([closed = std::move(service.control)] {});
    }
    if (std::ranges::none_of(services_,
                             [](const Service& service) { return service.control != nullptr; }))
      loop_.stop();
  }

  void reassure() {
    const std::optional<Nanos> interval = service_manager::watchdog_interval();
    if (!interval) return;
    service_manager::notify("WATCHDOG=1");
    next_reassurance_.start_after(*interval);
  }

  // Fails if some app has no instance within the limit.
  std::optional<std::string> all_blocked_past(Nanos limit, bool must_serve) const {
    for (const Service& service : services_) {
      const Instances& instances = service.app->instances();
      const bool has_one = std::ranges::any_of(instances, [&](const auto& instance) {
        return instance->blocked_for() <= limit && (!must_serve || instance->is_open());
      });
      if (service.control && !has_one && (must_serve || !instances.empty()))
        return service.app->config().name + " has no instance that can answer";
    }
    return std::nullopt;
  }

  void gather_metrics(Reply reply) {
    constexpr Nanos kPatience = 500 * kMillisecond;
    monitor::Exposition own;
    std::vector<std::pair<pid_t, std::string>> sources;
    for (const Service& service : services_) {
      const std::string app = monitor::label("app", service.app->config().name);
      double healthy = 0;
      for (const auto& instance : service.app->instances()) {
        if (instance->state() != Instance::State::kServing) continue;
        const std::string labels =
            app + "," + monitor::label("slot", std::to_string(instance->plan.slot));
        own.add({"spindle_instance_restarts_total", "counter",
                 "Times that a slot's instance has had to be replaced."},
                labels, static_cast<double>(service.app->restarts_of(instance->plan.slot)));
        sources.emplace_back(instance->pid(), labels);
        healthy += instance->is_healthy() ? 1 : 0;
      }
      own.add({"spindle_instances_healthy", "gauge", "Instances that are serving and not blocked."},
              app, healthy);
    }
    const auto gather = [own = std::move(own), sources = std::move(sources)]() mutable {
      for (const auto& [pid, labels] : sources)
        own.merge(monitor::ask_process(pid, "metrics", kPatience).value_or(""), labels);
      return own.text();
    };
    loop_.offload(Work::kFile, gather, std::move(reply));
  }

  Loop& loop_;
  const monitor::Settings& settings_;
  Hold hold_;
  Timer next_reassurance_;
  std::list<Service> services_;
  size_t reloads_ = 0;
  bool is_stopping_ = false;
};

}  // namespace

Result<int> supervise(const Request& request, const monitor::Settings& settings) {
  Result<Configuration> configuration = load_configuration(request);
  if (!configuration) return fail(configuration.error());
  const Result<std::unique_ptr<Loop>> loop = Loop::create();
  if (!loop) return fail(loop.error());
  Supervisor supervisor(**loop, settings);
  for (AppConfig& app : configuration->apps) {
    if (const Result<void> added = supervisor.add(request, std::move(app)); !added)
      return fail(added.error());
  }
  for (const std::string& warning : configuration->warnings) say(warning);
  const Result<int> outcome = supervisor.run();
  (*loop)->shut_down();
  return outcome;
}

}  // namespace spindle::supervisor
