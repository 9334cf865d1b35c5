extends SceneTree
## Draws each .gdshader of the project over a row of 64 pixels, into a .png of its name.


func _initialize() -> void:
	for file: String in DirAccess.get_files_at("res://"):
		if file.get_extension() == "gdshader":
			await _draw(file)
	quit()


func _draw(file: String) -> void:
	var material := ShaderMaterial.new()
	material.shader = load("res://" + file)
	var coast: String = "res://%s_coast.exr" % file.get_basename()
	if FileAccess.file_exists(coast):
		var image := Image.new()
		image.load_exr_from_buffer(FileAccess.get_file_as_bytes(coast))
		material.set_shader_parameter("coast", ImageTexture.create_from_image(image))
	var view := SubViewport.new()
	view.size = Vector2i(64, 2)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var rectangle := ColorRect.new()
	rectangle.size = view.size
	rectangle.material = material
	view.add_child(rectangle)
	root.add_child(view)
	for _frame: int in 2:
		await RenderingServer.frame_post_draw
	view.get_texture().get_image().save_png("res://%s.png" % file.get_basename())
	view.free()
