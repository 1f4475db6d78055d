// Node-API: what an addon can ask of its environment, and its hooks for that environment's end.
#include <atomic>
#include <cstdio>

#include "modules/napi/host.h"
#include "modules/process/versions.h"

using namespace spindle::napi;

struct napi_async_cleanup_hook_handle__ {
  static void begin(void* self) {
    auto* hook = static_cast<napi_async_cleanup_hook_handle>(self);
    hook->has_begun = true;
    ++*hook->unfinished;
    hook->function(hook, hook->argument);
  }

  Host& host;
  std::shared_ptr<std::atomic<size_t>> unfinished;
  napi_async_cleanup_hook function;
  void* argument;
  bool has_begun = false;
};

napi_status napi_get_version(napi_env env, uint32_t* result) {
  return answer(env, given(result), [&] { return give(result, kVersion); });
}

napi_status napi_get_node_version(napi_env env, const napi_node_version** version) {
  static const napi_node_version kNode = [] {
    napi_node_version parsed{.release = "node"};
    // NOLINTNEXTLINE(cert-err34-c): the text is ours.
    std::sscanf(spindle::kNodeVersion.data(), "%u.%u.%u", &parsed.major, &parsed.minor,
                &parsed.patch);
    return parsed;
  }();
  return answer(env, given(version), [&] { return give(version, &kNode); });
}

napi_status node_api_get_module_file_name(napi_env env, const char** result) {
  return answer(env, given(result), [&] { return give(result, env->file_url.c_str()); });
}

// There is no such loop. An addon that imports functions to use it is not loaded at all.
napi_status napi_get_uv_event_loop(napi_env env, uv_loop_s** loop) {
  return answer(env, given(loop), [&] {
    *loop = nullptr;
    return napi_generic_failure;
  });
}

napi_status napi_adjust_external_memory(napi_env env, int64_t change_in_bytes,
                                        int64_t* adjusted_value) {
  return answer(env, given(adjusted_value),
                [&] { return give(adjusted_value, env->host.count_external(change_in_bytes)); });
}

napi_status napi_set_instance_data(napi_env env, void* data, napi_finalize finalize_cb,
                                   void* finalize_hint) {
  return answer(env, true, [&] {
    return give(&env->instance_data, Finalizer{finalize_cb, data, finalize_hint});
  });
}

napi_status napi_get_instance_data(napi_env env, void** data) {
  return answer(env, given(data), [&] { return give(data, env->instance_data.data); });
}

napi_status napi_add_env_cleanup_hook(napi_env env, napi_cleanup_hook fun, void* arg) {
  return answer(env, given(fun), [&] {
    env->host.cleanup_hooks.emplace_back(fun, arg);
    return napi_ok;
  });
}

napi_status napi_remove_env_cleanup_hook(napi_env env, napi_cleanup_hook fun, void* arg) {
  return answer(env, given(fun), [&] {
    std::erase(env->host.cleanup_hooks, Host::CleanupHook{fun, arg});
    return napi_ok;
  });
}

napi_status napi_add_async_cleanup_hook(napi_env env, napi_async_cleanup_hook hook, void* arg,
                                        napi_async_cleanup_hook_handle* remove_handle) {
  return answer(env, given(hook), [&] {
    auto* made =
        new napi_async_cleanup_hook_handle__{env->host, env->host.unfinished_cleanups, hook, arg};
    env->host.cleanup_hooks.emplace_back(made->begin, made);
    return give(remove_handle, made);
  });
}

napi_status napi_remove_async_cleanup_hook(napi_async_cleanup_hook_handle remove_handle) {
  if (!given(remove_handle)) return napi_invalid_arg;
  const std::unique_ptr<napi_async_cleanup_hook_handle__> hook(remove_handle);
  if (hook->has_begun) {
    --*hook->unfinished;
  } else {
    std::erase(hook->host.cleanup_hooks, Host::CleanupHook{hook->begin, hook.get()});
  }
  return napi_ok;
}
