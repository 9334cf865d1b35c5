// Moves the particles. Each is born, and born again, by its own age, so the node's lifetime is as good as endless.
shader_type particles;
render_mode disable_velocity, disable_force;

#include "recipe.gdshaderinc"

/** The flow's velocity, and then the distance to an obstacle. */
uniform sampler3D field : filter_linear, repeat_disable;
uniform sampler2D births : filter_nearest, repeat_disable;
uniform sampler2D floor_map : filter_nearest, repeat_disable;
uniform sampler2D coast : filter_nearest, repeat_disable;
uniform int seconds;
uniform float time;

void start() {
	eddyline_Particle particle = eddyline_particle_start(int(INDEX), births);
	USERDATA1 = vec4(particle.position, particle.age);
	USERDATA2 = vec4(particle.velocity, particle.lives);
	CUSTOM.x = particle.state;
}

void process() {
	eddyline_Particle particle = eddyline_Particle(USERDATA1.xyz, USERDATA1.w, USERDATA2.xyz, USERDATA2.w, CUSTOM.x);
	particle = eddyline_particle_step(particle, int(INDEX), DELTA, births, field, floor_map);
	USERDATA1 = vec4(particle.position, particle.age);
	USERDATA2 = vec4(particle.velocity, particle.lives);
	CUSTOM.x = particle.state;

	eddyline_Sprite sprite = eddyline_particle_sprite(particle, int(INDEX), births);
	if (sprite.afloat > 0.0) {
		eddyline_Surface wave = eddyline_wave(sprite.position.xz, seconds, time, coast);
		sprite.position += wave.displacement;
	}
	TRANSFORM = mat4(sprite.size);
	TRANSFORM[3] = vec4(sprite.position, 1.0);
	COLOR = sprite.color;
}
