#pragma once

#include "glconv/pipeline.hpp"
#include "graph/result_type.hpp"

namespace glconv::graph {

/// A pipeline's nodes in order, with equal ones merged and the present values of all that can change. It
/// knows nothing of where and how they run.
class Graph {
 public:
  /// If the pixel size does not resolve a length, only the questions that depend on it throw.
  explicit Graph(std::span<const Step::Output> outputs, PixelSize pixel_size = {});

  bool is_resolved() const { return unresolved_.empty(); }

  /// A call's operands are the inputs, and then the held images.
  const std::vector<std::string>& inputs() const { return inputs_; }
  const std::vector<SideImage>& held_images() const { return held_images_; }
  const std::vector<PipelineParameter>& parameters() const { return parameters_; }
  std::span<const double> numbers() const { return numbers_; }
  double value_of(const Node::State& parameter) const { return numbers_[place_of(parameter.name)]; }

  /// Throws, and changes nothing, if an operation refuses the value.
  void set(std::string_view parameter, double value);
  /// Takes up the live kernels' present weights.
  void refresh();
  /// Changes whenever an operation has been made anew.
  int revision() const { return revision_; }

  /// Without tasks.
  Flow flow(std::span<const Format> operands, std::span<const PixelType> outputs,
            std::optional<PixelType> intermediate_type) const;
  /// The same for questions about sizes, with formats that mean nothing.
  Flow untyped_flow() const;
  /// For each output.
  std::vector<ResultType> result_types(std::span<const Format> operands) const;

  bool spans_planes() const;
  bool depends_on_plane() const;
  std::optional<Reach> reach() const;
  std::optional<std::vector<LinearStep>> linear_steps() const;

 private:
  struct Vertex {
    Node node;
    std::vector<int> inputs = {};
    ops::OperationPtr operation = nullptr;
    /// The weights that the operation was made with, if they are a live kernel's.
    std::shared_ptr<const Kernel> weights = nullptr;
  };

  void resolve_lengths();
  void require_resolved() const;
  void add_parameter(const Node::State& parameter);
  std::size_t place_of(std::string_view parameter) const;
  ops::OperationPtr made_anew(const Vertex& vertex) const;
  /// Without a least arithmetic, they are the types that results are judged by, and no exact_type() counts.
  std::vector<Value> typed(std::span<const Format> operands, std::optional<PixelType> least_arithmetic,
                           std::optional<PixelType> intermediate_type) const;

  std::vector<std::string> inputs_ = {"in"};
  std::vector<SideImage> held_images_;
  std::vector<PipelineParameter> parameters_;
  std::vector<double> numbers_;
  /// The operands come first.
  std::vector<Vertex> vertices_;
  std::vector<int> outputs_;
  std::vector<int> with_live_kernels_;
  int revision_ = 0;
  PixelSize pixel_size_;
  /// Why some operations are stand-ins, if they are.
  std::string unresolved_;
};

}  // namespace glconv::graph
