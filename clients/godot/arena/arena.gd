extends Node2D
## Plays the example game of examples/arena, whose Arena, Snapshots and Calls describe the messages.

const MAP_TRANSFER := 0
const MAP_WIDTH := 512
const WALL := 1
const MAX_CHAT_BYTES := 200
## A call on the chat channel starts with a mark and an id. This game needs no id of its own.
const CALL_HEADER: PackedByteArray = [0xFF, 0, 0, 0, 0]
const SNAPSHOT_HISTORY := 64
const EMPTY_SEAT := -1
## In the order of the game's directions.
const ACTIONS: Array[StringName] = [&"ui_up", &"ui_right", &"ui_down", &"ui_left"]
const CELL_PIXELS := 12.0
const LOG_LINES := 6

var map: ImageTexture
## The cell of each seat that is taken.
var world := {}
var lines: Array[String] = []

var _worlds: Array[Dictionary] = []
var _sequence := 0
var _moves := 0

@onready var _client: TickwireClient = $Client
@onready var _entry: LineEdit = $Entry


func _ready() -> void:
	_worlds.resize(SNAPSHOT_HISTORY)
	if OS.get_cmdline_user_args():
		_on_text_submitted(OS.get_cmdline_user_args()[0])


func _physics_process(_delta: float) -> void:
	var direction := ACTIONS.find_custom(Input.is_action_pressed)
	if map and direction >= 0 and not _entry.has_focus():
		_sequence += 1
		_moves = _moves << 8 | direction
	if _sequence > 0:
		# Each input repeats the last moves, so a lost one needs no resend.
		var input := PackedByteArray()
		input.resize(12)
		input.encode_s32(0, _sequence)
		input.encode_s64(4, _moves)
		_client.send(&"input", input)


## The view follows the middle of the players.
func _draw() -> void:
	if not map or world.is_empty():
		return
	var middle := Vector2.ZERO
	for cell: int in world.values():
		middle += _place_of(cell) / world.size()
	draw_set_transform(get_viewport_rect().get_center() - middle * CELL_PIXELS, 0, Vector2.ONE * CELL_PIXELS)
	draw_texture(map, Vector2.ZERO, Color.SLATE_GRAY)
	for seat: int in world:
		draw_circle(_place_of(world[seat]), 0.5, Color.from_hsv(fmod(0.1 + seat * 0.38, 1), 0.7, 1))


func _on_text_submitted(text: String) -> void:
	if _client.is_open():
		var line := CALL_HEADER + "travel".to_utf8_buffer() if text == "/travel" else text.to_utf8_buffer()
		if line.size() > MAX_CHAT_BYTES:
			_log("That line is too long.")
			return
		_client.send(&"chat", line)
	elif _client.join(text) != OK:
		_log(_client.last_error)
	_entry.clear()
	_entry.release_focus()


## Each server has its own ticks, and counts the inputs anew. It offers a map unless the player has that one.
func _on_opened() -> void:
	world = {}
	_sequence = 0
	_entry.placeholder_text = "Walk with the arrow keys, or click here to chat or to /travel"


func _on_message_received(channel: StringName, data: PackedByteArray) -> void:
	if channel == &"chat":
		var is_answer := not data.is_empty() and data[0] == CALL_HEADER[0]
		_log(data.slice(CALL_HEADER.size() if is_answer else 0).get_string_from_utf8())
	elif channel == &"snapshot":
		_apply_snapshot(data)


func _on_download_offered(type: int, total_bytes: int) -> void:
	if type == MAP_TRANSFER and total_bytes == MAP_WIDTH * MAP_WIDTH:
		_client.accept_download()


func _on_download_completed(_type: int, cells: PackedByteArray) -> void:
	var image := Image.create_empty(MAP_WIDTH, MAP_WIDTH, false, Image.FORMAT_LA8)
	for cell in cells.size():
		if cells[cell] == WALL:
			image.set_pixelv(Vector2i(_place_of(cell)), Color.WHITE)
	map = ImageTexture.create_from_image(image)


func _on_download_aborted(_type: int, cause: int, _text: String) -> void:
	if not _client.is_from_old_server():
		_client.close("no map: cause %d" % cause)


func _on_redirect_offered(_ticket: String) -> void:
	_client.follow_redirect()


func _on_closed(cause: TickwireClient.Cause, text: String) -> void:
	_log("Disconnected: %s %s" % [TickwireClient.Cause.find_key(cause), text])
	_entry.placeholder_text = "Paste a ticket and press Enter"


## A snapshot lists the seats that differ from an earlier one, or from an empty world if that tick is 0.
func _apply_snapshot(snapshot: PackedByteArray) -> void:
	var baseline := snapshot.decode_s32(4)
	world = _worlds[baseline % SNAPSHOT_HISTORY].duplicate() if baseline > 0 else {}
	for at in range(8, snapshot.size(), 5):
		var cell := snapshot.decode_s32(at + 1)
		if cell == EMPTY_SEAT:
			world.erase(snapshot[at])
		else:
			world[snapshot[at]] = cell
	_worlds[snapshot.decode_s32(0) % SNAPSHOT_HISTORY] = world
	queue_redraw()


func _place_of(cell: int) -> Vector2:
	@warning_ignore("integer_division")
	return Vector2(cell % MAP_WIDTH + 0.5, cell / MAP_WIDTH + 0.5)


func _log(line: String) -> void:
	lines.append(line)
	lines = lines.slice(-LOG_LINES)
	$Log.text = "\n".join(lines)
