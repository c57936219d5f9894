from tests.service.harness import model_of, running, survey, write_scans


def test_with_no_arguments_it_reports_on_the_store_and_the_active_model(edged, tmp_path):
    with running(tmp_path) as daemon:
        daemon.client.import_scans(survey() + survey(scans=5, day=2))
        daemon.client.install_model(model_of().data)
        edged("report", env=daemon.env, cwd=tmp_path)
    assert "measured on 15 scans" in (tmp_path / "edged-report.html").read_text()


def test_given_files_it_needs_no_daemon_and_never_overwrites_them(edged, tmp_path):
    scans, model = write_scans(tmp_path / "walk.jsonl", survey(day=1)), tmp_path / "model.tflite"
    model_of().save(model)
    assert "measured on 90 scans" in edged("report", scans, "--model", model, "-o", "-").stdout
    assert "would overwrite" in edged("report", scans, "--model", model, "-o", scans, ok=False).stderr
