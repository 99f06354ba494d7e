import pickletools

# Users' model files have these keys, so a key may be added but never renamed.
KEYS_NEW_IN_FORMAT_2 = {
    "task",
    "other",
    "label_all",
    "placeholders",
    "notices",
    "none_doubt",
    "scales",
    "legacy",
    "stands_in",
}


def test_a_model_file_keeps_the_keys_of_its_format(sample_model):
    strings = {value for _, value, _ in pickletools.genops(sample_model.read_bytes())}
    assert KEYS_NEW_IN_FORMAT_2 - strings == set()
