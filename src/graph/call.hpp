#pragma once

#include "graph/node.hpp"

namespace glconv::graph {

/// The row of the table that these arguments are for. Throws, with the nearest name, if there is none.
const ops::Definition& definition_for(std::string_view function, const std::vector<Argument>& positional);

/// The parameter that each positional argument goes to.
std::vector<const ParameterInfo*> parameters_for(const ops::Definition& definition,
                                                 const std::vector<Argument>& positional);

}  // namespace glconv::graph
