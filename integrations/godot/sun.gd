extends DirectionalLight3D
## Compatibility adds a light with shadows in sRGB, which makes it about three times as bright.


func _ready() -> void:
	if shadow_enabled and RenderingServer.get_current_rendering_method() == "gl_compatibility":
		light_energy /= 3.0
