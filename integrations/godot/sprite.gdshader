// Draws each particle as a soft disc that faces the camera.
shader_type spatial;
render_mode unshaded, skip_vertex_transform, depth_draw_never;

void vertex() {
	VERTEX = MODELVIEW_MATRIX[3].xyz + VERTEX * length(MODEL_MATRIX[0].xyz);
}

void fragment() {
	// Compatibility takes colours in sRGB, and Forward+ in linear light.
	ALBEDO = OUTPUT_IS_SRGB ? pow(COLOR.rgb, vec3(1.0 / 2.2)) : COLOR.rgb;
	ALPHA = COLOR.a * (1.0 - smoothstep(0.3, 0.5, distance(UV, vec2(0.5))));
}
