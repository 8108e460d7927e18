#include "dispatch.hpp"

#include <algorithm>
#include <climits>

#include "core/interruption.hpp"
#include "functions.hpp"

namespace glconv::octave {
namespace {

struct Function {
  std::string_view name;
  Values (*run)(Arguments);
  int fewest_arguments;
  int most_arguments;
};

/// Those from "tune" on are reached through glconv.internal(name, ...), by the package's M-files.
constexpr std::array table = {
    Function{"conv2", conv2, 2, 4},
    Function{"convn", convn, 2, 3},
    Function{"filter2", filter2, 2, 3},
    Function{"imfilter", imfilter, 2, 5},
    Function{"imgaussfilt", imgaussfilt, 1, 8},
    Function{"medfilt2", medfilt2, 1, 4},
    Function{"tune", tune, 2, INT_MAX},
    Function{"devices", devices, 0, 0},
    Function{"Pipeline", open_pipeline, 0, INT_MAX},
    Function{"Pipeline.delete", close_pipeline, 1, 1},
    Function{"Pipeline.then", then, 2, 2},
    Function{"Pipeline.convolve", then_convolve, 2, INT_MAX},
    Function{"Pipeline.set", set, 1, INT_MAX},
    Function{"Pipeline.get", get, 2, 2},
    Function{"Pipeline.apply", apply, 2, INT_MAX},
    Function{"Pipeline.prepare", prepare, 2, INT_MAX},
    Function{"Pipeline.transform", transform, 3, INT_MAX},
};

std::exception_ptr interruption;

/// The MEX API cannot ask about Ctrl-C, but the interpreter throws once it gets a turn.
bool wants_to_stop() {
  try {
    mexEvalString("pause(0);");
  } catch (...) {
    interruption = std::current_exception();
  }
  return interruption != nullptr;
}

Values run(std::string_view name, Arguments arguments) {
  const auto* function = std::ranges::find(table, name, &Function::name);
  if (function == table.end()) fail<InvalidArgument>("there is no such function");
  if (std::ssize(arguments) < function->fewest_arguments ||
      std::ssize(arguments) > function->most_arguments) {
    fail<InvalidArgument>("too {} arguments; see 'help glconv.{}'",
                          std::ssize(arguments) < function->fewest_arguments ? "few" : "many",
                          name.substr(0, name.find('.')));
  }
  Watch watch(wants_to_stop);
  const Watched watched(&watch);
  return function->run(arguments);
}

const char* identifier_of(const Error& error) {
  if (dynamic_cast<const InvalidArgument*>(&error) != nullptr) return "glconv:invalidArgument";
  if (dynamic_cast<const Unsupported*>(&error) != nullptr) return "glconv:unsupported";
  return dynamic_cast<const WrongResult*>(&error) != nullptr ? "glconv:wrongResult" : "glconv:failed";
}

}  // namespace

void dispatch(const char* function, int wanted, mxArray** results, int given, const mxArray** arguments) {
  const Values all(arguments, arguments + given);
  std::string name = function;
  const auto raise = [&](const char* identifier, const char* cause) {
    call_function("error", {text(identifier), text("%s"), text(fmt::format("glconv.{}: {}", name, cause))},
                  0);
  };
  try {
    const bool is_internal = name == "internal" && given > 0;
    if (is_internal) name = all.front().text("the first argument");
    const Values made = run(name, std::span(all).subspan(is_internal ? 1 : 0));
    if (wanted > std::ssize(made)) fail<InvalidArgument>("it has {} outputs, not {}", made.size(), wanted);
    for (int i = 0; i < std::min<int>(std::max(wanted, 1), std::ssize(made)); ++i)
      results[i] = made[i].array();
  } catch (const Interrupted&) {
    // It is raised below, as it is if the work ended before it noticed.
  } catch (const Error& error) {
    if (!interruption) raise(identifier_of(error), error.what());
  } catch (const std::bad_alloc&) {
    raise("glconv:outOfMemory", "there is not enough memory");
  }
  if (interruption) std::rethrow_exception(std::exchange(interruption, nullptr));
}

}  // namespace glconv::octave
