class_name TickwireClient
extends Node
## A player's connection to a Tickwire server, and to each server that it is redirected to.
##
## Set [member protocol] and [member channels], add the node to the tree and call [method join]. It reads before the
## other nodes' [code]_process[/code] and sends after them, also while the tree is paused. Freeing it quits.

signal opened
signal message_received(channel: StringName, data: PackedByteArray)
## Comes exactly once for each message that was sent with a tag.
signal receipt_received(channel: StringName, tag: int, receipt: Receipt)
## The offer is refused unless a handler calls [method accept_download].
signal download_offered(type: int, total_bytes: int)
signal download_progressed(type: int, bytes: int, total_bytes: int)
signal download_completed(type: int, data: PackedByteArray)
signal download_aborted(type: int, cause: int, text: String)
## The redirect is declined unless a handler calls [method follow_redirect].
signal redirect_offered(ticket: String)
## The new server has let the player in. It gets each send from now on, and the messages that were still queued.
signal redirected(queued_messages: int)
## The new server has not, and play goes on at the old one.
signal redirect_failed(cause: Cause, text: String)
## Nothing more comes from the server before the redirect.
signal old_server_left(cause: Cause, text: String)
## Is the last signal of each join that returned OK. The text may be the server's.
signal closed(cause: Cause, text: String)

# These enums have the values of tickwire.h, which also says what they mean.
enum Cause {
	CLOSED, CLOSED_BY_PEER, TRUNCATED, PEER_FAILED, KICKED, TIMED_OUT, STALLED, RESET, CONNECT_TIMED_OUT, WRONG_KEY,
	REFUSED, SERVER_FULL, INCOMPATIBLE, TOKEN_REQUIRED, TOKEN_EXPIRED, TOKEN_REUSED, TOKEN_FORGED, TOKEN_WRONG_SERVER,
	UNREACHABLE, REPLACED, REDIRECTED,
}
enum Retry { LATER, WITH_NEW_TICKET, GAME_DECIDES, NEVER }
enum Receipt { DELIVERED, NOT_CONFIRMED, EXPIRED }
enum Trust { PINNED, ANY_SERVER, PLAINTEXT }
enum _Event { OPEN, MESSAGE, RECEIPT, OFFER, PROGRESS, COMPLETED, ABORTED, CLOSE, REDIRECT, SWITCHED, STAYED, LEFT }
enum _Result { OK, BACK_PRESSURED, TOO_LARGE, NOT_OPEN }

enum _Field { TYPE, CONNECTION, CODE, CHANNEL, TAG, ARRIVAL_NS, TRANSFER, BYTES, TOTAL_BYTES, UNCONFIRMED, DATA }
## While DRAINING, the close waits for this node's queue. From CLOSING on, the native client has it.
enum _State { CONNECTING, OPEN, DRAINING, CLOSING, ENDED }

const NO_RECEIPT := -9223372036854775807 - 1
const _SendQueue := preload("send_queue.gd")
const _DAY_MS := 86_400_000
const _DEFAULT_CLOSE_TIMEOUT_MS := 5000

@export var protocol := ""
## In the server's order.
@export var channels: Array[TickwireChannel] = []
## Bounds the reliable messages that wait for room in the connection. Each counts 512 bytes more than its size.
@export var max_queued_bytes := 8 << 20

@export_group("Limits, with 0 for the default")
@export var max_message_bytes := 0
@export var window_blocks := 0
@export var connect_timeout_ms := 0
@export var idle_timeout_ms := 0
@export var close_timeout_ms := 0

## Says why the last call failed.
var last_error := ""
## When the message that is being signalled reached the machine, on the clock of [method get_now_ns].
var arrival_ns := 0
## The server's code, once [signal closed] has told of a kick.
var kick_code := 0
## Whether reliable messages may not have arrived. It is final once [signal closed] has come.
var unconfirmed_data := false

var _native: TickwireNative
var _state := _State.ENDED
var _channels: Array[TickwireChannel] = []
var _indexes: Dictionary[StringName, int] = {}
var _queue := _SendQueue.new()
## The receipts of messages that never left the queue, as the arguments of their signal.
var _receipts: Array[Array] = []
## The numbers of the connection that sends take, and of the one whose event is being signalled.
var _present := 0
var _signalling := 0
var _largest_bytes := 0
var _close_reason := ""
## The least that has been unsent since the close was asked for, and when that was reached.
var _unsent_bytes := 0
var _progress_ms := 0
## Whether a reliable message has come in this frame, which may be answered also during a close.
var _answering := false


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = -1000


## Tells whether joining again can help.
static func retry_after(cause: Cause) -> Retry:
	return TickwireNative.new().cause_retry(cause)


## Starts to join by a matchmaker's ticket. An [param address] replaces the ticket's, as for a proxy.
func join(ticket: String, payload := PackedByteArray(), address := "") -> Error:
	var native := TickwireNative.new()
	var result: int = native.parse_ticket(ticket)
	if result == _Result.OK and address:
		result = native.set_address(address)
	return _open(native, payload) if result == _Result.OK else _check(result)


## Starts to join "HOST:PORT" with no token. Only [constant PINNED] takes a key.
func join_address(address: String, trust: Trust, server_key := "", payload := PackedByteArray()) -> Error:
	var native := TickwireNative.new()
	var result: int = native.make_ticket(address, trust, server_key)
	return _open(native, payload) if result == _Result.OK else _check(result)


func is_open() -> bool:
	return _state == _State.OPEN


## Copies a message. Returns ERR_BUSY if there is no room, and ERR_UNAVAILABLE unless the connection is open.
func send(channel: StringName, data: PackedByteArray, tag := NO_RECEIPT, time_to_live_ms := 0) -> Error:
	return _send(_SendQueue.ANY_CONNECTION, channel, data, tag, time_to_live_ms)


## Sends to the server whose message is being signalled, and never to another.
func answer(channel: StringName, data: PackedByteArray, tag := NO_RECEIPT, time_to_live_ms := 0) -> Error:
	return _send(_signalling, channel, data, tag, time_to_live_ms)


## Tells whether the signal that is being handled comes from the server before a redirect.
func is_from_old_server() -> bool:
	return _signalling < _present


## Returns the tag of the latest message on the channel that the server is known to have, or NO_RECEIPT.
func get_delivered_tag(channel: StringName) -> int:
	return _native.delivered_tag(_indexes[channel]) if _native and _knows(channel) else NO_RECEIPT


## Takes the offer that [signal download_offered] is telling of.
func accept_download() -> Error:
	return _check(_native.accept() if _native else _Result.NOT_OPEN)


## Returns false if no download of that type is running.
func abort_download(type: int) -> bool:
	return _native != null and _native.abort(type) == _Result.OK


## Starts to join the server that [signal redirect_offered] is telling of. Play goes on meanwhile.
func follow_redirect(payload := PackedByteArray()) -> Error:
	return _check(_native.follow(payload) if _native else _Result.NOT_OPEN)


## Turns that redirect down, with a reason for the server.
func decline_redirect(reason: String) -> Error:
	return _check(_native.decline(reason) if _native else _Result.NOT_OPEN)


## Delivers what both ends have queued, and then ends with [signal closed].
func close(reason := "") -> void:
	if _state < _State.DRAINING:
		_state = _State.DRAINING
		_close_reason = reason
		_unsent_bytes = get_stats().queued_bytes
		_progress_ms = Time.get_ticks_msec()


## Ends at once and tells the server. No signal follows, not even a receipt.
func quit() -> void:
	_native = null
	_state = _State.ENDED
	_queue = _SendQueue.new()
	_receipts.clear()


## Moves to a new local port, as when the system reports another network.
func rebind() -> Error:
	return _check(_native.rebind() if _native else _Result.NOT_OPEN)


## Returns the fields of tickwire_stats, or nothing without a connection. queued_bytes includes this node's queue.
func get_stats() -> Dictionary:
	if not _native:
		return {}
	var stats: Dictionary = _native.get_stats()
	stats.queued_bytes += _queue.bytes
	return stats


## Returns the server's time_ns and the error_ns that bounds it. It is empty for a round trip after each join.
func get_server_clock() -> Dictionary:
	var clock: Array = _native.server_clock() if _native else []
	return {"time_ns": clock[0], "error_ns": clock[1]} if clock else {}


## Returns the time on a steady local clock, which runs on while the device sleeps.
func get_now_ns() -> int:
	return (_native if _native else TickwireNative.new()).now_ns()


func _open(native: TickwireNative, payload: PackedByteArray) -> Error:
	if _native:
		return _complain(ERR_ALREADY_IN_USE, "wait for the closed signal, or quit, before joining again")
	if channels.has(null):
		return _complain(ERR_INVALID_PARAMETER, "an entry of channels is empty")
	_channels.clear()
	_indexes.clear()
	for c in channels:
		_indexes[c.name] = _channels.size()
		_channels.append(c.duplicate())
		var added: int = native.add_channel(
				String(c.name), c.mode, c.priority, c.time_to_live_ms, int(c.without_repeats))
		if added != _Result.OK:
			return _check(added)
	var result: int = native.open(
			protocol, payload, max_message_bytes, window_blocks, connect_timeout_ms, idle_timeout_ms, close_timeout_ms)
	if result == _Result.OK:
		_native = native
		_state = _State.CONNECTING
		_present = 0
		_signalling = 0
		_largest_bytes = 0
		_answering = false
		kick_code = 0
		unconfirmed_data = false
	return _check(result)


func _send(connection: int, channel: StringName, data: PackedByteArray, tag: int, time_to_live_ms: int) -> Error:
	if not is_open() and not (_answering and _state != _State.ENDED):
		return _refuse(ERR_UNAVAILABLE, "the connection is not open")
	if not _knows(channel):
		return ERR_INVALID_PARAMETER
	if data.size() > _largest_bytes:
		return _complain(ERR_INVALID_PARAMETER, "%d bytes are above the limit of %d" % [data.size(), _largest_bytes])
	if time_to_live_ms < 0 or time_to_live_ms > _DAY_MS:
		return _complain(ERR_INVALID_PARAMETER, "a time to live must be from 0 to a day")

	var index := _indexes[channel]
	var target := _target_of(connection)
	var result := _Result.BACK_PRESSURED
	if target != _present or not _queue.holds(index):
		result = _native.send_on(target, index, data, tag, time_to_live_ms)
	if result != _Result.BACK_PRESSURED:
		return OK if result == _Result.OK else _refuse(ERR_UNAVAILABLE, _native.result_text(result))
	# Neither a stale message nor a closing connection is worth a wait.
	if not _channels[index].is_reliable() or target != _present or _state == _State.CLOSING:
		return _refuse(ERR_BUSY, "the channel '%s' is full" % channel)
	if _queue.bytes + _SendQueue.cost_of(data) > max_queued_bytes:
		return _complain(ERR_BUSY, "a reliable message on '%s' was not sent: max_queued_bytes is reached" % channel)
	var life_ms := time_to_live_ms if time_to_live_ms > 0 else _channels[index].time_to_live_ms
	_queue.add(connection, index, data, tag, life_ms)
	return OK


func _process(_delta: float) -> void:
	if not _native:
		return
	# A handler may quit, and even join again.
	var native := _native
	native.receive()
	while native == _native:
		var event: Variant = native.next_event()
		if event == null:
			break
		_signalling = event[_Field.CONNECTION]
		_signal_event(event)
	_signalling = _present
	_signal_receipts()
	_end_frame.call_deferred()


func _end_frame() -> void:
	if not _native:
		return
	_queue.drain(_send_queued)
	if _state == _State.DRAINING and (_queue.count == 0 or _is_stuck()):
		_state = _State.CLOSING
		_native.close(_close_reason)
	_native.flush()
	_answering = false


## A server that reads nothing must not hold a close up for ever.
func _is_stuck() -> bool:
	var unsent_bytes: int = get_stats().queued_bytes
	if unsent_bytes < _unsent_bytes:
		_unsent_bytes = unsent_bytes
		_progress_ms = Time.get_ticks_msec()
	var patience_ms := close_timeout_ms if close_timeout_ms > 0 else _DEFAULT_CLOSE_TIMEOUT_MS
	return Time.get_ticks_msec() - _progress_ms > patience_ms


func _signal_event(event: Array) -> void:
	var data: PackedByteArray = event[_Field.DATA]
	var code: int = event[_Field.CODE]
	var transfer: int = event[_Field.TRANSFER]
	match event[_Field.TYPE]:
		_Event.OPEN:
			_state = maxi(_state, _State.OPEN) as _State
			_largest_bytes = _native.get_stats().max_message_bytes
			opened.emit()
		_Event.MESSAGE:
			var channel := _channels[event[_Field.CHANNEL]]
			_answering = _answering or channel.is_reliable()
			arrival_ns = event[_Field.ARRIVAL_NS]
			# The old server's last snapshots would show a world that the player has left.
			if channel.is_reliable() or not is_from_old_server():
				message_received.emit(channel.name, data)
		_Event.RECEIPT:
			receipt_received.emit(_channels[event[_Field.CHANNEL]].name, event[_Field.TAG], code)
		_Event.OFFER:
			download_offered.emit(transfer, event[_Field.TOTAL_BYTES])
		_Event.PROGRESS:
			download_progressed.emit(transfer, event[_Field.BYTES], event[_Field.TOTAL_BYTES])
		_Event.COMPLETED:
			download_completed.emit(transfer, data)
		_Event.ABORTED:
			download_aborted.emit(transfer, code, data.get_string_from_utf8())
		_Event.REDIRECT:
			redirect_offered.emit(data.get_string_from_utf8())
		_Event.SWITCHED:
			_present = _signalling
			_largest_bytes = _native.get_stats().max_message_bytes
			redirected.emit(_queue.count)
		_Event.STAYED:
			_signalling = _present
			redirect_failed.emit(code, data.get_string_from_utf8())
		_Event.LEFT:
			unconfirmed_data = unconfirmed_data or event[_Field.UNCONFIRMED] != 0
			old_server_left.emit(code, data.get_string_from_utf8())
		_Event.CLOSE:
			_signal_close(event)


func _signal_close(event: Array) -> void:
	var native := _native
	_state = _State.ENDED
	_queue.drain(_give_up)
	_signal_receipts()
	if native == _native:
		quit()
		kick_code = event[_Field.TAG] if event[_Field.CODE] == Cause.KICKED else 0
		unconfirmed_data = unconfirmed_data or event[_Field.UNCONFIRMED] != 0
		closed.emit(event[_Field.CODE], event[_Field.DATA].get_string_from_utf8())


func _signal_receipts() -> void:
	while _receipts:
		var receipt: Array = _receipts.pop_front()
		receipt_received.emit(receipt[0], receipt[1], receipt[2])


## Returns whether the message has left the queue.
func _send_queued(message: _SendQueue.Message) -> bool:
	var life_ms := message.deadline_ms - Time.get_ticks_msec() if message.deadline_ms > 0 else 0
	if message.deadline_ms > 0 and life_ms <= 0:
		return _settle(message, Receipt.EXPIRED)
	var target := _target_of(message.connection)
	var result: int = _native.send_on(target, message.channel, message.data, message.tag, life_ms)
	# After a redirect, a message may be above the new server's limit, or be an answer for the old one.
	if result == _Result.TOO_LARGE or (result != _Result.OK and target != _present):
		_complain(FAILED, "a queued message was lost in a redirect: " + _native.result_text(result))
		return _give_up(message)
	return result == _Result.OK


func _give_up(message: _SendQueue.Message) -> bool:
	unconfirmed_data = true
	return _settle(message, Receipt.NOT_CONFIRMED)


func _settle(message: _SendQueue.Message, receipt: Receipt) -> bool:
	if message.tag != NO_RECEIPT:
		_receipts.append([_channels[message.channel].name, message.tag, receipt])
	return true


func _target_of(connection: int) -> int:
	return _present if connection == _SendQueue.ANY_CONNECTION else connection


func _knows(channel: StringName) -> bool:
	if not _indexes.has(channel):
		_complain(ERR_INVALID_PARAMETER, "the protocol has no channel '%s'" % channel)
	return _indexes.has(channel)


func _check(result: int) -> Error:
	return OK if result == _Result.OK else _complain(FAILED, TickwireNative.new().result_text(result))


## For what is part of normal play.
func _refuse(error: Error, why: String) -> Error:
	last_error = why
	return error


## For what a developer has to hear of, also if the result is ignored.
func _complain(error: Error, why: String) -> Error:
	push_error("Tickwire: " + why)
	return _refuse(error, why)
