extends SceneTree
## Plays the arena project as a player would, with the ticket that follows `--`.


func _initialize() -> void:
	Engine.max_fps = 60
	var arena: Node2D = load("res://arena.tscn").instantiate()
	root.add_child(arena)
	while arena.world.is_empty() or not arena.map:
		await process_frame

	var cells := {}
	while cells.size() < 20:
		var action: StringName = arena.ACTIONS.pick_random()
		Input.action_press(action)
		for frame in 10:
			await physics_frame
			cells[arena.world.values()[0]] = true
		Input.action_release(action)

	arena.get_node("Entry").text_submitted.emit("grüß dich")
	while not arena.lines.any(func(line: String) -> bool: return line.ends_with(": grüß dich")):
		await process_frame
	print("passed: got the map, walked over %d cells and chatted" % cells.size())
	quit()
