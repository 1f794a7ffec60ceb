class_name TickwireChannel
extends Resource
## A channel of a protocol. Its name and mode must be the server's. The rest is this end's own.

enum Mode { RELIABLE, RELIABLE_UNORDERED, UNRELIABLE, LATEST }

@export var name: StringName
@export var mode := Mode.RELIABLE
## Each step earns four times the bandwidth.
@export_range(0, 7) var priority := 4
## How long a message stays worth sending, or 0 for ever.
@export var time_to_live_ms := 0
## Resends small reliable messages only once they are known to be lost.
@export var without_repeats := false


func _init(channel_name := &"", channel_mode := Mode.RELIABLE) -> void:
	name = channel_name
	mode = channel_mode


func is_reliable() -> bool:
	return mode == Mode.RELIABLE or mode == Mode.RELIABLE_UNORDERED
