#include <csignal>
#include <new>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "glconv/io.hpp"

namespace {

/// Ends the process by the same signal, so that a shell's loop ends too.
extern "C" void end_tidily(int signal) {
  glconv::remove_unfinished_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace glconv::cli;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup, a signal that was ignored stays so.
    if (std::signal(signal, end_tidily) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  try {
    return dispatch(argc, argv);
  } catch (const glconv::InvalidArgument& error) {
    say(message_for(error));
    return exit_wrong_usage;
  } catch (const std::bad_alloc&) {
    say("there is not enough memory");
  } catch (const std::exception& error) {
    say(message_for(error));
  }
  return exit_failed;
}
