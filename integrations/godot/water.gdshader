// The water's material. Its mesh may be any whose x and z are the scene's.
shader_type spatial;
render_mode depth_draw_always, cull_disabled;

#include "recipe.gdshaderinc"

group_uniforms Color;
uniform vec3 shallow_color : source_color;
uniform vec3 deep_color : source_color;
/** About how deep the bed still shows, in metres. */
uniform float clear_depth = 1.0;
uniform float roughness : hint_range(0.0, 1.0) = 0.15;

group_uniforms Ripples;
/** In metres. */
uniform float ripple_size = 1.0;
uniform float ripple_strength : hint_range(0.0, 0.5) = 0.14;
/** How long the flow carries a ripple before it fades, in seconds. */
uniform float flow_cycle = 1.5;

group_uniforms Foam;
uniform vec3 foam_color : source_color;
uniform float foam_amount : hint_range(0.0, 4.0) = 1.0;

group_uniforms Maps;
uniform sampler2D flow_map : filter_linear, repeat_disable;
/** The depth, the foam and the ripples' phase. */
uniform sampler2D shore_map : filter_linear, repeat_disable;
uniform sampler2D ripples : filter_linear_mipmap_anisotropic, repeat_enable;
/** Only a sea with a coast has one. */
uniform sampler2D coast : filter_nearest, repeat_disable;

group_uniforms Clock;
uniform int seconds;
uniform float time;

varying vec2 rest;
varying vec3 surface_normal;
varying vec2 rise_and_foam;

void vertex() {
	rest = VERTEX.xz;
	eddyline_Surface wave = eddyline_wave(VERTEX.xz, seconds, time, coast);
	VERTEX += wave.displacement;
	surface_normal = NORMAL + wave.normal - vec3(0.0, 1.0, 0.0);
	rise_and_foam = vec2(wave.displacement.y, wave.foam);
}

void fragment() {
	vec3 normal = normalize(surface_normal);
	float foam = rise_and_foam.y;
	if (eddyline_HAS_WAVES_PER_PIXEL) {
		eddyline_Surface wave = eddyline_wave(rest, seconds, time, coast);
		normal = wave.normal;
		foam = wave.foam;
	}
	eddyline_Look look = eddyline_Look(shallow_color, deep_color, foam_color, clear_depth, ripple_size, ripple_strength, flow_cycle, foam_amount, roughness);
	eddyline_Shade shade = eddyline_shade(look, rest, normal, rise_and_foam.x, foam, seconds, time, flow_map, shore_map, ripples);
	ALBEDO = shade.color;
	ALPHA = shade.opacity;
	ROUGHNESS = shade.roughness;
	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * shade.normal));
}
