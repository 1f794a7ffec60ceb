extends RefCounted
## The reliable messages for which the connection has no room yet. Each channel keeps its order and waits by itself.

## What a message costs beside its bytes, so that small messages are bounded too.
const OVERHEAD_BYTES := 512
const ANY_CONNECTION := -1


class Message:
	var connection: int
	var channel: int
	var data: PackedByteArray
	var tag: int
	## On the clock of Time.get_ticks_msec, or 0 for none.
	var deadline_ms: int


var bytes := 0
var count := 0

## Each channel's messages, oldest first. Only a channel that has some is a key.
var _waiting: Dictionary[int, Array] = {}


static func cost_of(data: PackedByteArray) -> int:
	return data.size() + OVERHEAD_BYTES


func holds(channel: int) -> bool:
	return _waiting.has(channel)


func add(connection: int, channel: int, data: PackedByteArray, tag: int, time_to_live_ms: int) -> void:
	var message := Message.new()
	message.connection = connection
	message.channel = channel
	message.data = data.duplicate() # The caller may fill its array again.
	message.tag = tag
	message.deadline_ms = Time.get_ticks_msec() + time_to_live_ms if time_to_live_ms > 0 else 0
	_waiting.get_or_add(channel, []).append(message)
	bytes += cost_of(data)
	count += 1


## Offers each channel's messages in order to [param take], until it answers false.
func drain(take: Callable) -> void:
	for channel: int in _waiting.keys():
		var messages: Array = _waiting[channel]
		var taken := 0
		while taken < messages.size() and take.call(messages[taken]):
			bytes -= cost_of(messages[taken].data)
			taken += 1
		count -= taken
		if taken == messages.size():
			_waiting.erase(channel)
		elif taken > 0:
			_waiting[channel] = messages.slice(taken)
