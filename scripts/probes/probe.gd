extends SceneTree
## Draws an exported project's scene as shots.json asks. scripts/engines.py describes that file.


func _initialize() -> void:
	for shot: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://shots.json")):
		await _take(shot)
	quit()


func _take(shot: Dictionary) -> void:
	var view := SubViewport.new()
	view.size = Vector2i(shot.size[0], shot.size[1])
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var scene: Node = load("res://main.tscn").instantiate()
	view.add_child(scene)
	var clock: Node = scene.get_node("Clock")
	clock.speed = 0.0
	clock.time = shot.time
	if shot.flow_map:
		clock.materials[0].set_shader_parameter("flow_map", load("res://" + shot.flow_map))
	if shot.camera:
		_aim(scene.get_node("Camera"), shot.camera)
	else:
		view.msaa_3d = Viewport.MSAA_4X
	for marker: Array in shot.markers:
		scene.add_child(_marker(_vector(marker), 5.0 * shot.camera.height / shot.size[1]))
	var particles: GPUParticles3D = scene.get_node_or_null("Particles")
	if particles:
		particles.speed_scale = 0.0
		particles.preprocess = shot.time
	root.add_child(view)
	for _frame: int in 3:
		await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://" + shot.name)
	view.free()


func _aim(camera: Camera3D, wanted: Dictionary) -> void:
	camera.set_orthogonal(wanted.height, 0.1, wanted.depth)
	camera.transform = Transform3D(
		Basis.looking_at(_vector(wanted.ahead), _vector(wanted.up)), _vector(wanted.eye)
	)


func _marker(place: Vector3, side: float) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = Color.RED
	var plane := PlaneMesh.new()
	plane.size = Vector2(side, side)
	plane.material = material
	var marker := MeshInstance3D.new()
	marker.mesh = plane
	marker.position = place
	marker.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return marker


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
