// Which cells of the target the repair pass has to compute again. A cell that holds this run's serial number
// is flagged, so cells are never cleared. The first three words are the repair pass's dispatch size.
layout(std430, binding = ${binding}) buffer repair_flags {
  uint repair_groups_across, repair_groups_down, repair_groups_deep, serial;
  uint cells[];
};

#if !VOLUME
const int target_plane = 0;
#endif

uint cells_across() { return uint(target_shape.x + CELL_WIDTH - 1) / uint(CELL_WIDTH); }
uint cell_of(int x, int y, int plane) {
  int cells_down = (target_shape.y + CELL_HEIGHT - 1) / CELL_HEIGHT;
  return uint(plane * cells_down + y / CELL_HEIGHT) * cells_across() + uint(x / CELL_WIDTH);
}
bool is_flagged(int x, int y) { return cells[cell_of(x, y, target_plane)] == serial; }

void flag_in_plane(int x, int y, int plane) {
  cells[cell_of(x, y, plane)] = serial;
  repair_groups_across = cells_across();
}
void flag_for_repair(int x, int y) { flag_in_plane(x, y, target_plane); }

bool any_non_finite(Px lanes) { return is_non_finite(dot(lanes, Px(1))); }
