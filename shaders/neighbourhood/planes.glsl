// An image's planes follow one another as rows. NAME_plane_rows says how many rows it is to the next.
uniform int result_image_plane_rows;
#if ${compute}
uniform int first_plane;
#define OWN_PLANE (first_plane + int(gl_WorkGroupID.z))
#else
#define OWN_PLANE 0
#endif
#define RESULT_ROW(y) ((y) + OWN_PLANE * result_image_plane_rows)
