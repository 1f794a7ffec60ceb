extends SceneTree
## Plays the arena project as a player would, with the ticket that follows `--`. The server has a neighbour.

var _arena: Node2D


func _initialize() -> void:
	Engine.max_fps = 60
	_arena = load("res://arena.tscn").instantiate()
	root.add_child(_arena)
	await _walk_and_chat("grüß dich")
	_type("/travel")
	await _arena.get_node("Client").redirected
	await _walk_and_chat("here I am")
	print("passed: walked and chatted in two zones")
	quit()


func _walk_and_chat(words: String) -> void:
	while _arena.world.is_empty() or not _arena.map:
		await process_frame
	var cells := {}
	while cells.size() < 20:
		var action: StringName = _arena.ACTIONS.pick_random()
		Input.action_press(action)
		for frame in 10:
			await physics_frame
			cells[_arena.world.values()[0]] = true
		Input.action_release(action)

	_type(words)
	while not _arena.lines.any(func(line: String) -> bool: return line.ends_with(": " + words)):
		await process_frame


func _type(text: String) -> void:
	_arena.get_node("Entry").text_submitted.emit(text)
