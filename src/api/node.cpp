#include "glconv/node.hpp"

namespace glconv {

Node operator-(const Node& a) { return call("negative", {a}); }
Node operator+(const Node& a, const Node& b) { return call("add", {a, b}); }
Node operator-(const Node& a, const Node& b) { return call("subtract", {a, b}); }
Node operator*(const Node& a, const Node& b) { return call("multiply", {a, b}); }
Node operator/(const Node& a, const Node& b) { return call("divide", {a, b}); }
Node operator%(const Node& a, const Node& b) { return call("mod", {a, b}); }
Node operator<(const Node& a, const Node& b) { return call("less", {a, b}); }
Node operator<=(const Node& a, const Node& b) { return call("less_equal", {a, b}); }
Node operator>(const Node& a, const Node& b) { return call("greater", {a, b}); }
Node operator>=(const Node& a, const Node& b) { return call("greater_equal", {a, b}); }
Node operator&(const Node& a, const Node& b) { return call("logical_and", {a, b}); }
Node operator|(const Node& a, const Node& b) { return call("logical_or", {a, b}); }
Node operator~(const Node& a) { return call("logical_not", {a}); }

namespace nodes {

Node abs(const Node& a) { return call("abs", {a}); }
Node sqrt(const Node& a) { return call("sqrt", {a}); }
Node exp(const Node& a) { return call("exp", {a}); }
Node log(const Node& a) { return call("log", {a}); }
Node pow(const Node& a, const Node& b) { return call("pow", {a, b}); }
Node hypot(const Node& a, const Node& b) { return call("hypot", {a, b}); }
Node min(const Node& a, const Node& b) { return call("min", {a, b}); }
Node max(const Node& a, const Node& b) { return call("max", {a, b}); }
Node clamp(const Node& a, const Node& low, const Node& high) { return call("clamp", {a, low, high}); }
Node where(const Node& condition, const Node& a, const Node& b) { return call("where", {condition, a, b}); }

}  // namespace nodes
}  // namespace glconv
