package desk

import "maps"

// apis write a reply whole, and as the events of a stream.
var apis = map[string]func(reply) (whole object, events []object){
	"/v1/chat/completions": chat,
	"/v1/responses":        responses,
	"/v1/messages":         messages,
	"/v1/embeddings": func(r reply) (object, []object) { //nolint:unparam // embeddings are never streamed
		data := []object{{"object": "embedding", "index": 0, "embedding": []float64{0.6, 0.8}}}
		return object{"object": "list", "model": r.model, "data": data, "usage": object{"prompt_tokens": 5, "total_tokens": 5}}, nil
	},
}

func with(base, changes object) object {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	return merged
}

// halves splits ASCII text, so that a client has to join the pieces.
func halves(s string) []string { return []string{s[:len(s)/2], s[len(s)/2:]} }

func chat(r reply) (object, []object) {
	message, finish := object{"role": "assistant", "content": r.text}, "stop"
	deltas := []object{{"role": "assistant"}}
	var calls []object
	for i, c := range r.calls {
		whole := object{"id": c.id, "type": "function", "function": object{"name": c.name, "arguments": encode(c.args)}}
		calls, finish = append(calls, whole), "tool_calls"
		message["content"], message["tool_calls"] = nil, calls
		deltas = append(deltas, object{"tool_calls": []object{with(whole, object{"index": i, "function": object{"name": c.name, "arguments": ""}})}})
		for _, piece := range halves(encode(c.args)) {
			deltas = append(deltas, object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if r.text != "" {
		deltas = append(deltas, object{"content": halves(r.text)[0]}, object{"content": halves(r.text)[1]})
	}
	head := object{"id": "chatcmpl-" + r.id, "object": "chat.completion.chunk", "created": 1_770_000_000, "model": r.model}
	usage := object{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
	var events []object
	for _, delta := range deltas {
		events = append(events, with(head, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": nil}}}))
	}
	events = append(events, with(head, object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}}),
		with(head, object{"choices": []object{}, "usage": usage}))
	return with(head, object{"object": "chat.completion", "usage": usage, "choices": []object{{"index": 0, "message": message, "finish_reason": finish}}}), events
}

func responses(r reply) (object, []object) {
	head := object{"id": "resp_" + r.id, "object": "response", "created_at": 1_770_000_000, "model": r.model, "status": "in_progress",
		"output": []object{}, "parallel_tool_calls": true, "tool_choice": "auto", "tools": []object{}}
	var events, output []object
	send := func(kind string, fields object) {
		events = append(events, with(fields, object{"type": "response." + kind, "sequence_number": len(events)}))
	}
	send("created", object{"response": head})
	for i, c := range r.calls {
		item := object{"type": "function_call", "id": "fc_" + c.id, "call_id": c.id, "name": c.name, "arguments": encode(c.args), "status": "completed"}
		send("output_item.added", object{"output_index": i, "item": with(item, object{"arguments": "", "status": "in_progress"})})
		for _, piece := range halves(encode(c.args)) {
			send("function_call_arguments.delta", object{"output_index": i, "item_id": item["id"], "delta": piece})
		}
		send("output_item.done", object{"output_index": i, "item": item})
		output = append(output, item)
	}
	if r.text != "" {
		part := object{"type": "output_text", "text": r.text, "annotations": []object{}}
		item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "status": "completed", "content": []object{part}}
		at := object{"output_index": 0, "content_index": 0, "item_id": item["id"]}
		send("output_item.added", object{"output_index": 0, "item": with(item, object{"content": []object{}, "status": "in_progress"})})
		send("content_part.added", with(at, object{"part": with(part, object{"text": ""})}))
		for _, piece := range halves(r.text) {
			send("output_text.delta", with(at, object{"delta": piece, "logprobs": []object{}}))
		}
		send("output_item.done", object{"output_index": 0, "item": item})
		output = append(output, item)
	}
	whole := with(head, object{"status": "completed", "output": output, "usage": object{"input_tokens": 100, "output_tokens": 10, "total_tokens": 110,
		"input_tokens_details": object{"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0}}})
	send("completed", object{"response": whole})
	return whole, events
}

func messages(r reply) (object, []object) {
	head := object{"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": r.model, "content": []object{},
		"stop_reason": nil, "stop_sequence": nil, "usage": object{"input_tokens": 100, "output_tokens": 1}}
	events, content, stop := []object{{"type": "message_start", "message": head}, {"type": "ping"}}, []object{}, "end_turn"
	add := func(block, empty object, kind, field, text string) {
		events = append(events, object{"type": "content_block_start", "index": len(content), "content_block": with(block, empty)})
		for _, piece := range halves(text) {
			events = append(events, object{"type": "content_block_delta", "index": len(content), "delta": object{"type": kind, field: piece}})
		}
		events, content = append(events, object{"type": "content_block_stop", "index": len(content)}), append(content, block)
	}
	for _, c := range r.calls {
		add(object{"type": "tool_use", "id": c.id, "name": c.name, "input": c.args}, object{"input": object{}}, "input_json_delta", "partial_json", encode(c.args))
		stop = "tool_use"
	}
	if r.text != "" {
		add(object{"type": "text", "text": r.text}, object{"text": ""}, "text_delta", "text", r.text)
	}
	events = append(events, object{"type": "message_delta", "delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": object{"output_tokens": 10}},
		object{"type": "message_stop"})
	return with(head, object{"content": content, "stop_reason": stop, "usage": object{"input_tokens": 100, "output_tokens": 10}}), events
}
