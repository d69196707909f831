import json

import httpx2
import pytest
from huggingface_hub.errors import GatedRepoError

from pipeline.models import hub
from pipeline.models.names import DEFAULT_READER, ENCODERS, LIGHT_READER, REVISIONS
from reasoned_plumbing.errors import UserError


@pytest.fixture
def failing_hub(monkeypatch):
    def fail_with(error):
        def download(*_, **__):
            raise error

        monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
        monkeypatch.setattr("huggingface_hub.snapshot_download", download)

    return fail_with


@pytest.mark.parametrize(
    ("model", "advice"),
    [(DEFAULT_READER, f"--reader {LIGHT_READER}"), ("llama3.2:3b", "--reader-url"), ("no/such", "check the name")],
)
def test_advice_when_a_download_fails(failing_hub, model, advice):
    failing_hub(ConnectionError())
    with pytest.raises(UserError, match=f"{model}.*{advice}"):
        hub.locate(model)


def test_advice_for_a_gated_model(failing_hub):
    failing_hub(GatedRepoError("gated", response=httpx2.Response(401, request=httpx2.Request("GET", "/"))))
    with pytest.raises(UserError, match=r"accept its terms at https://huggingface\.co/some/model.*hf auth login"):
        hub.locate("some/model")


def test_a_default_model_is_the_pinned_commit_wherever_main_points(tmp_path, monkeypatch):
    model, newer = ENCODERS["en"], "f" * 40
    repository = tmp_path / f"models--{model.replace('/', '--')}"
    for commit in REVISIONS[model], newer:
        (repository / "snapshots" / commit).mkdir(parents=True)
        for name in "config.json", "model.safetensors":
            (repository / "snapshots" / commit / name).touch()
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(newer)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert hub.locate(model).name == hub.revision(model) == REVISIONS[model]


def test_a_folder_that_lacks_a_shard_is_refused(tmp_path):
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"a": "one", "b": "two"}}))
    for name in "config.json", "one":
        (tmp_path / name).touch()
    with pytest.raises(UserError, match=r"lacks config\.json or weights"):
        hub.locate(str(tmp_path))
    (tmp_path / "two").touch()
    assert hub.safetensors_files(hub.locate(str(tmp_path))) == [tmp_path / "one", tmp_path / "two"]
