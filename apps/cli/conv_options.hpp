#pragma once

#include "cli/arguments.hpp"
#include "glconv/convolution.hpp"

// The options of a convolution, which hold for all steps as --border wrap, and for one as --set border=wrap.
namespace glconv::cli {

void define_conv_options(const Arguments& arguments, ConvOptions& options);
/// `name` has no dashes before it.
void set_conv_option(ConvOptions& options, const std::string& name, const std::string& value);
/// The arguments that give these options.
Arguments::Values words_for(const ConvOptions& options);

}  // namespace glconv::cli
