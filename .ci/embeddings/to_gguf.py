"""Writes paraphrase-multilingual-MiniLM-L12-v2 as GGUF. llama.cpp's own converter would need PyTorch."""
import base64
import json
import sys

import gguf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def fetch(name):
    return hf_hub_download("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", name)


config, tokenizer = (json.load(open(fetch(name), encoding="utf-8")) for name in ("config.json", "tokenizer.json"))
out = gguf.GGUFWriter(sys.argv[1], "bert")
out.add_block_count(config["num_hidden_layers"])
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(config["num_attention_heads"])
out.add_layer_norm_eps(config["layer_norm_eps"])
out.add_token_type_count(config["type_vocab_size"])
out.add_causal_attention(False)
out.add_pooling_type(gguf.PoolingType.MEAN)

# XLM-RoBERTa's vocabulary: <s>, <pad>, </s> and <unk>, then the pieces, then <mask>.
pieces, scores = zip(*tokenizer["model"]["vocab"])
kind = gguf.TokenType
out.add_tokenizer_model("t5")
out.add_tokenizer_pre("default")
out.add_token_list([piece.encode() for piece in pieces])
out.add_token_scores([float(score) for score in scores])
out.add_token_types([kind.CONTROL] * 3 + [kind.UNKNOWN] + [kind.NORMAL] * (len(pieces) - 5) + [kind.CONTROL])
normalizer = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])[0]
out.add_precompiled_charsmap(base64.b64decode(normalizer["precompiled_charsmap"]))
out.add_add_space_prefix(True)
out.add_remove_extra_whitespaces(True)
out.add_bos_token_id(0)
out.add_pad_token_id(1)
out.add_eos_token_id(2)
out.add_sep_token_id(2)
out.add_unk_token_id(3)
out.add_add_bos_token(True)
out.add_add_eos_token(True)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
for name, tensor in load_file(fetch("model.safetensors")).items():
    if "word_embeddings" in name:
        tensor = tensor[: len(pieces)].astype("float16")
    if "position_ids" not in name and "pooler" not in name:
        out.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), tensor)
out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
