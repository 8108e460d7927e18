#pragma once

#include <map>
#include <mutex>

#include "graph/graph.hpp"

namespace glconv::graph {

/// What a pipeline does, apart from where and how. Many threads may ask it questions at once, while none
/// changes or runs it.
class Recipe {
 public:
  struct Light {
    bool is_linear = false;
    std::optional<double> white;

    bool operator==(const Light&) const = default;
  };
  /// What goes in and comes out for some inputs.
  struct Shapes {
    /// The inputs, and then the held images.
    std::vector<Layout> operands;
    std::vector<Layout> outputs;
    std::vector<ops::Interval> ranges;
    int revision = -1;
  };

  Recipe() = default;
  Recipe(const Recipe& other);
  Recipe& operator=(const Recipe&) = delete;
  ~Recipe() = default;

  // These throw, and change nothing, if they are refused.
  void append(const Step& step);
  void bind(std::string_view input, SideImage image);
  void keep_output(std::string_view name);
  void move_to(const Lattice& lattice, std::span<const Size> others);
  void set(std::string_view parameter, double value);
  void set_light(const Light& light);
  void set_missing(Missing mode);
  void set_output_type(PixelType type);
  /// Returns whether that changes any operation.
  bool set_pixel_size(const PixelSize& size);

  const Light& light() const { return light_; }
  Missing missing() const { return missing_; }
  const PixelSize& pixel_size() const { return pixel_size_; }
  std::vector<std::string> output_names() const;
  bool is_statistic(std::size_t output) const;
  template <class Question>
  auto ask(Question question) {
    const std::lock_guard lock(mutex_);
    return std::invoke(question, graph());
  }
  std::string text();
  std::vector<Layout> output_layouts(std::span<const Layout> inputs);
  Lineage lineage(std::span<const Layout> inputs);
  Size output_size(Size input);
  Format output_format(Format input);
  std::vector<Need> needs(Rect region, std::span<const Layout> inputs);

  // For the thread that runs it.

  /// With the live kernels' present weights.
  const Shapes& shapes_for(std::span<const Layout> inputs);
  /// As the last question found it.
  const Graph& present_graph() const { return *graph_; }

  std::optional<PixelType> intermediate_type;

 private:
  Graph& graph();
  /// With the steps of linear light.
  std::vector<Step::Output> all_steps() const;
  void replace(std::vector<Step::Output> outputs);
  std::vector<Layout> operands_for(std::span<const Layout> inputs);
  /// With the outputs in their own types, whose ranges it gives too.
  Flow flow_for(std::span<const Layout> operands, std::vector<ops::Interval>& ranges);

  std::vector<Step::Output> outputs_ = {{"out", Node::input()}};
  /// As the steps declared them, and the values that have been set since.
  std::map<std::string, Node, std::less<>> parameters_;
  std::map<std::string, double, std::less<>> values_;
  Light light_;
  Missing missing_ = Missing::automatic;
  std::optional<PixelType> output_type_;
  /// Of the picture, of which a lattice has one pixel in each cell.
  PixelSize pixel_size_;
  Size cell_ = {1, 1};

  std::mutex mutex_;
  /// Made when it is first needed.
  std::optional<Graph> graph_;
  Shapes shapes_;
};

}  // namespace glconv::graph
