extends Node
## Tests the built add-on against two of story/ZoneServer.java, each behind a bad link. After `--` come a file of
## tickets for zone A and one for zone B.

const MAP := 3
const MAP_BYTES := 500_000
const BURST := 1000

var _tickets := {}
var _failures := 0


## A client, and all that it has signalled.
class Player extends TickwireClient:
	var calls := 0
	## The zone that answered each call, by the call's number.
	var answers := {}
	var receipts := {}
	var notices: Array[String] = []
	var ending := []

	func _init() -> void:
		super()
		protocol = "zones/1"
		channels = [
			TickwireChannel.new(&"calls"),
			TickwireChannel.new(&"commands"),
			TickwireChannel.new(&"effects", TickwireChannel.Mode.UNRELIABLE),
		]
		message_received.connect(_on_message)
		receipt_received.connect(func(_channel, tag, receipt): receipts.get_or_add(receipt, []).append(tag))
		closed.connect(func(cause, text): ending = [cause, text])

	## Fills one array again and again, as a game may.
	func call_many(count: int, time_to_live_ms := 0) -> int:
		var data := PackedByteArray()
		data.resize(1000)
		for i in count:
			data.encode_s32(0, calls)
			if send(&"calls", data, calls, time_to_live_ms) != OK:
				return i
			calls += 1
		return count

	func command(text: String) -> void:
		send(&"commands", text.to_utf8_buffer())

	func answered_by(zone: String) -> Array:
		return answers.keys().filter(func(number): return answers[number] == zone)

	func _on_message(channel: StringName, data: PackedByteArray) -> void:
		if channel == &"calls":
			var number := data.decode_s32(0)
			answers[number] = answers.get(number, "") + char(data[4])
		else:
			notices.append(data.get_string_from_utf8())


func _ready() -> void:
	for zone in 2:
		_tickets["AB"[zone]] = Array(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[zone]).split("\n", false))
	var tests := get_method_list().filter(func(method): return method.name.begins_with("test_"))
	for test: Dictionary in tests:
		print(test.name)
		await call(test.name)
		get_children().map(func(player): player.queue_free())
	print("%s: %d tests, %d failures" % ["FAILED" if _failures else "passed", tests.size(), _failures])
	get_tree().quit(mini(_failures, 1))


func test_joins_downloads_sends_a_burst_and_follows_a_redirect() -> void:
	var player := _add_player()
	var maps := []
	var progress := []
	player.download_offered.connect(func(_type, _bytes): player.accept_download())
	player.download_progressed.connect(func(_type, bytes, _total): progress.append(bytes))
	player.download_completed.connect(func(type, data): maps.append([type, data]))
	player.join(_ticket("A"))
	await _until(func(): return maps.size() == 1)
	_check(maps[0] == [MAP, PackedByteArray(range(MAP_BYTES).map(func(i): return i % 251))], "the map is whole")
	_check(progress.size() > 1 and progress.max() <= MAP_BYTES, "progress is told")

	_check(player.call_many(BURST) == BURST, "each send of one frame is taken")
	_check(player.get_stats().queued_bytes >= BURST * 1000, "they are counted as queued")
	await _until(func(): return player.answers.size() == BURST)
	_check(player.answered_by("A") == range(BURST), "each arrives once and in order")

	# Play goes on through the redirect, with a call in each frame.
	var first_for_b := []
	var left := []
	player.redirect_offered.connect(func(_ticket_text): player.follow_redirect())
	player.redirected.connect(func(queued): first_for_b.append(player.calls - queued))
	player.old_server_left.connect(func(cause, _text): left.append([cause, player.is_from_old_server()]))
	player.command("redirect " + _ticket("B"))
	await _until(func(): return player.call_many(1) == 1 and left and maps.size() == 2)
	await _until(func(): return player.answers.size() == player.calls)
	_check(left == [[TickwireClient.Cause.REDIRECTED, true]], "the old server is left")
	_check(player.answered_by("A") == range(first_for_b[0]), "the old server has each call before the switch")
	_check(player.answered_by("B") == range(first_for_b[0], player.calls), "the new one has the rest")
	_check(maps[1] == maps[0] and player.get_stats().datagrams_received > 0, "the new server's map arrives")
	print("  %d calls at A and %d at B" % [first_for_b[0], player.calls - first_for_b[0]])


func test_the_queue_follows_a_redirect() -> void:
	var player := await _join()
	var first_for_b := []
	player.redirect_offered.connect(func(_ticket_text):
		player.follow_redirect()
		player.call_many(3 * BURST))
	player.redirected.connect(func(queued): first_for_b.append(player.calls - queued))
	var old_receipts := []
	var answer_old_server := func(channel, _data):
		if channel == &"calls" and player.is_from_old_server() and not player.has_meta("answered"):
			player.set_meta("answered", player.answer(&"effects", [], -1))
	player.message_received.connect(answer_old_server)
	player.receipt_received.connect(func(_channel, tag, _receipt):
		if tag == -1:
			old_receipts.append(player.is_from_old_server()))
	player.command("redirect " + _ticket("B"))
	await _until(func(): return old_receipts and player.answers.size() == player.calls)
	_check(old_receipts == [true], "an answer goes to the server that is being left")
	_check(player.answered_by("A") == range(first_for_b[0]), "the old server has what had left the queue")
	_check(player.answered_by("B") == range(first_for_b[0], player.calls), "the new one has the rest")


func test_a_player_stays_if_it_declines_or_is_refused() -> void:
	var player := await _join()
	player.command("redirect " + _ticket("B"))
	await _until(func(): return player.notices == ["DECLINED"])

	var spent := _ticket("B")
	var other := _add_player()
	other.join(spent)
	await other.opened
	var failures := []
	player.redirect_offered.connect(func(_ticket_text): player.follow_redirect())
	player.redirect_failed.connect(func(cause, _text): failures.append(cause))
	player.command("redirect " + spent)
	await _until(func(): return player.notices == ["DECLINED", "TOKEN_REUSED"])
	_check(failures == [TickwireClient.Cause.TOKEN_REUSED], "the game hears why")
	_check(TickwireClient.retry_after(failures[0]) == TickwireClient.Retry.WITH_NEW_TICKET, "and what would help")
	player.call_many(1)
	await _until(func(): return player.answers == {0: "A"})


func test_the_queue_is_bounded_and_a_close_waits_for_it() -> void:
	var player := await _join()
	player.max_queued_bytes = 300_000
	var taken := player.call_many(BURST)
	_check(taken > 512 and taken < BURST and "max_queued_bytes" in player.last_error, "the bound is kept and named")
	var effect := PackedByteArray(range(1000))
	_check(range(BURST).any(func(_i): return player.send(&"effects", effect) == ERR_BUSY), "effects do not queue")
	player.close("done")
	_check(player.call_many(1) == 0, "a close takes no new message")
	await _until(func(): return player.ending)
	_check(player.ending[0] == TickwireClient.Cause.CLOSED and not player.unconfirmed_data, "the close is clean")
	_check(player.answered_by("A") == range(taken), "all that was taken is answered")


func test_a_close_ends_although_the_server_reads_nothing() -> void:
	var player := _add_player()
	player.close_timeout_ms = 500
	player.idle_timeout_ms = 600_000
	player.join(_ticket("A"))
	await _until(player.is_open)
	player.command("hang")
	await _until(func(): return player.notices)
	player.call_many(5 * BURST)
	player.close()
	await _until(func(): return player.ending)
	_check(player.ending[0] == TickwireClient.Cause.CLOSED and player.unconfirmed_data, "it ends, and says what is left")


## Only the editor's program counts its memory.
func test_calls_leak_nothing() -> void:
	var player := await _join()
	var usage := []
	for round in 3:
		player.call_many(200)
		for i in 1000:
			player.get_stats()
			player.get_server_clock()
		await _until(func(): return player.answers.size() == 200 and _tags_of(player).size() == 200)
		player.answers.clear()
		player.receipts.clear()
		usage.append(OS.get_static_memory_usage())
	_check(usage[2] - usage[1] < 4000, "memory stays level: %s" % [usage])


func test_each_queued_message_gets_one_receipt() -> void:
	var player := await _join()
	player.call_many(BURST, 10)
	await _until(func(): return _tags_of(player).size() == BURST)
	_check(player.receipts.get(TickwireClient.Receipt.EXPIRED, []).has(BURST - 1), "a message expires in the queue")

	player.command("kick -7")
	await _until(func(): return player.call_many(600) == 0 or player.ending)
	await _until(func(): return player.ending)
	_check(player.ending == [TickwireClient.Cause.KICKED, "nächstes Mal"] and player.kick_code == -7, "it is kicked")
	_check(player.unconfirmed_data and _tags_of(player) == range(player.calls), "no message is lost in silence")


func test_the_server_clock_is_right_while_the_tree_is_paused() -> void:
	var player := await _join()
	get_tree().paused = true
	await _until(func(): return player.get_server_clock())
	var before := player.get_server_clock()
	player.command("time")
	await _until(func(): return player.notices)
	var after := player.get_server_clock()
	get_tree().paused = false
	var told := int(player.notices[0])
	_check(told >= before.time_ns - before.error_ns and told <= after.time_ns + after.error_ns, "it keeps its bound")
	_check(player.arrival_ns <= player.get_now_ns() and player.get_stats().rtt_ns > 0, "times are told")


func test_a_handler_may_quit_and_join_again() -> void:
	var player := _add_player()
	player.opened.connect(func():
		player.quit()
		player.join(_ticket("B")), CONNECT_ONE_SHOT)
	player.join(_ticket("A"))
	await _until(player.is_open)
	_check(player.rebind() == OK and player.call_many(1) == 1, "it sends from a new port")
	await _until(func(): return player.answers == {0: "B"} and player.get_delivered_tag(&"calls") == 0)
	_check(not player.ending, "a quit is not signalled")


func test_mistakes_are_named() -> void:
	var player := _add_player()
	_check(player.send(&"calls", []) == ERR_UNAVAILABLE and not player.get_stats(), "nothing goes before a join")
	_check_refused(player, player.join("tw1-ticket-AAAA"), "mistyped")
	_check_refused(player, player.join(_tickets.A[0], [], "nowhere"), "HOST:PORT")
	_check_refused(player, player.join_address("127.0.0.1:1", TickwireClient.Trust.PINNED), "public key")
	for timeout_ms: int in [-1, (1 << 32) + 1000]:
		player.idle_timeout_ms = timeout_ms
		_check_refused(player, player.join(_tickets.A[0]), "timeout")
	player.channels.append(TickwireChannel.new(&"calls"))
	player.idle_timeout_ms = 0
	_check_refused(player, player.join(_tickets.A[0]), "its own name")

	player = await _join()
	_check_refused(player, player.join(_tickets.A[0]), "before joining again")
	_check_refused(player, player.send(&"cals", []), "no channel 'cals'")
	_check_refused(player, player.send(&"calls", PackedByteArray(range(300_000))), "300000 bytes")
	_check_refused(player, player.send(&"calls", [], 1, -1), "time to live")
	_check_refused(player, player.accept_download(), "no such transfer")
	_check_refused(player, player.follow_redirect(), "redirect")


func _add_player() -> Player:
	var player := Player.new()
	add_child(player)
	return player


func _join() -> Player:
	var player := _add_player()
	player.join(_ticket("A"))
	await _until(player.is_open)
	return player


func _ticket(zone: String) -> String:
	return _tickets[zone].pop_back()


func _tags_of(player: Player) -> Array:
	var tags: Array = player.receipts.values().reduce(func(all, some): return all + some, [])
	tags.sort()
	return tags


func _until(condition: Callable) -> void:
	var deadline_ms := Time.get_ticks_msec() + 60_000
	while not condition.call():
		if Time.get_ticks_msec() > deadline_ms:
			_check(false, "it happens within a minute")
			return
		await get_tree().process_frame


func _check_refused(player: Player, error: Error, words: String) -> void:
	_check(error != OK and words in player.last_error, "'%s' is in '%s'" % [words, player.last_error])


func _check(holds: bool, claim: String) -> void:
	if not holds:
		_failures += 1
		print("  untrue: " + claim)
