#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/steps.hpp"

namespace glconv::cli {
namespace {

class PrintFormula : public Command {
 public:
  void define(const Arguments& arguments) override { steps_.define(arguments); }

  int run() override {
    Pipeline pipeline;
    steps_.append_to(pipeline);
    print(pipeline.text());
    return exit_done;
  }

 private:
  Steps steps_;
};

const Registered<CommandInfo> registered({
    .place = 770,
    .name = "formula",
    .summary = "Print steps as one formula, which --pipeline takes",
    .details = R"(Images that the steps read from files become inputs, for --input.

Examples:
  glconv formula -k sobel --border wrap
  glconv formula --pipeline bloom.txt --set threshold=200 -k sharpen > mine.txt)",
    .create = create<PrintFormula>,
});

}  // namespace
}  // namespace glconv::cli
