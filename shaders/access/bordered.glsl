int ${name}_column(int x) { return ${rule}(x, ${name}_shape.x); }
int ${name}_row(int y) { return ${rule}(y, ${name}_shape.y); }

#if ${constant}
uniform Real4 ${name}_outside;
// Loading and then selecting is quicker than branching around the load.
int ${name}_nearest(int place) { return max(place, 0); }
Real4 ${name}_or_outside(int place, Real4 pixel) { return mix(${adjust}(pixel), ${name}_outside, bvec4(place < 0)); }
#else
int ${name}_nearest(int place) { return place; }
Real4 ${name}_or_outside(int place, Real4 pixel) { return ${adjust}(pixel); }
#endif

Real4 ${name}_at(int column, int row) {
  return ${name}_or_outside(column | row, ${name}_read(${name}_nearest(column), ${name}_nearest(row)));
}
