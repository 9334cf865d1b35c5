@tool
extends Node
## Tells the water the time. Godot's own TIME starts again every hour, and no server can set it.

## The materials that have the uniforms "seconds" and "time".
@export var materials: Array[ShaderMaterial] = []
## How many of the recipe's seconds pass in one of the game's.
@export var speed: float = 1.0

## In seconds. Set it to your server's, and both have the same waves.
var time: float = 0.0


func _process(delta: float) -> void:
	time += speed * delta
	# A shader's float is too coarse for a long clock, so the whole seconds go apart.
	var seconds: int = floori(time)
	for material: ShaderMaterial in materials:
		# This leaves the saved material as it is.
		RenderingServer.material_set_param(material.get_rid(), &"seconds", seconds)
		RenderingServer.material_set_param(material.get_rid(), &"time", time - seconds)
