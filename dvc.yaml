# bearinglab fetch && dvc repro
#
# DVC does not compose Hydra configs. `resolve` does, and lists in changed.yaml where they depart
# from base.yaml. Later stages depend on the base and on their own part of that list, so an edit in
# conf/ reruns only the stages that it changes, and only a changed setting takes up a column.
# `--config-path conf` makes a stage read the conf/ beside this file and not the installed one,
# which differ under `dvc exp run --temp` or `--queue`.
stages:
  verify:
    # By now DVC has re-pinned any altered data without a word. Refuse it and put the pin back.
    cmd: bearinglab fetch || (git checkout HEAD -- data.dvc && exit 1)
    deps: [data]

  resolve:
    cmd:
      - >-
        bearinglab run --config-path conf experiment=al_forest
        --cfg job --resolve > results/al_forest.yaml
      - >-
        bearinglab run --config-path conf experiment=naive_bayes
        --cfg job --resolve > results/naive_bayes.yaml
      - >-
        bearinglab tune --config-path conf experiment=al_forest split=time
        --cfg job --resolve > results/tune.yaml
      - bearinglab pipeline changed
    deps: [conf, src/bearinglab, results/base.yaml]
    params:
      # Read at their source, these show before anything has run, as in a queued experiment.
      - conf/classifier/forest.yaml: [n_estimators, max_depth]
    outs:
      - results/al_forest.yaml: {cache: false}
      - results/naive_bayes.yaml: {cache: false}
      - results/tune.yaml: {cache: false}
      - results/changed.yaml: {cache: false}

  features_al_forest:
    cmd: >-
      bearinglab features --config-path conf experiment=al_forest
      feature_cache=results/features/al_forest
    deps: [data, src/bearinglab, results/base.yaml]
    params:
      - results/changed.yaml: [al_forest.dataset, al_forest.window, al_forest.features]
    outs:
      - results/features/al_forest

  features_naive_bayes:
    cmd: >-
      bearinglab features --config-path conf experiment=naive_bayes
      feature_cache=results/features/naive_bayes
    deps: [data, src/bearinglab, results/base.yaml]
    params:
      - results/changed.yaml:
          [naive_bayes.dataset, naive_bayes.window, naive_bayes.features, naive_bayes.protocol]
    outs:
      - results/features/naive_bayes

  tune:
    # The paper's random windows overlap, so under its split tuning would see the test samples.
    cmd:
      - >-
        bearinglab tune --config-path conf experiment=al_forest split=time seed=${seed}
        search.trials=${tuning.trials} search.tolerance=${tuning.tolerance}
        search.metric=confident_accuracy search.storage=results/tune/optuna.db
        feature_cache=results/features/al_forest output_dir=results/tune
      - bearinglab pipeline scores tune
    deps: [data, src/bearinglab, results/base.yaml, results/features/al_forest]
    params:
      - results/changed.yaml: [al_forest, tune]
    outs:
      - results/tune/optuna.db
      - results/tune/conf/experiment/tuned.yaml: {cache: false}
      - results/tune/trials.csv: {cache: false}
      - results/tune/metrics.json: {cache: false}
    metrics:
      - results/scores/tune.json: {cache: false}

  al_forest:
    cmd:
      - >-
        bearinglab run --config-path conf experiment=al_forest seed=${seed} repeats=${repeats}
        feature_cache=results/features/al_forest output_dir=results/al_forest
      - bearinglab pipeline scores al_forest
    deps: [data, src/bearinglab, results/base.yaml, results/features/al_forest]
    params:
      - results/changed.yaml: [al_forest]
    outs:
      - results/al_forest/summary.json
      - results/al_forest/curves.csv
      - results/al_forest/mean_curves.csv
      - results/al_forest/model
      - results/al_forest/metrics.json: {cache: false}
    metrics:
      - results/scores/al_forest.json: {cache: false}

  al_forest_tuned:
    cmd:
      - >-
        bearinglab run --config-path conf experiment=tuned repeats=${repeats}
        --config-dir results/tune/conf
        feature_cache=results/features/al_forest output_dir=results/al_forest_tuned
      - bearinglab pipeline scores al_forest_tuned
    deps:
      - data
      - src/bearinglab
      - results/base.yaml
      - results/features/al_forest
      - results/tune/conf/experiment/tuned.yaml
    params:
      - results/changed.yaml: [al_forest, tune]
    outs:
      - results/al_forest_tuned/summary.json
      - results/al_forest_tuned/curves.csv
      - results/al_forest_tuned/metrics.json: {cache: false}
    metrics:
      - results/scores/al_forest_tuned.json: {cache: false}

  naive_bayes:
    cmd:
      - >-
        bearinglab run --config-path conf experiment=naive_bayes seed=${seed}
        feature_cache=results/features/naive_bayes output_dir=results/naive_bayes
      - bearinglab pipeline scores naive_bayes
    deps: [data, src/bearinglab, results/base.yaml, results/features/naive_bayes]
    params:
      - results/changed.yaml: [naive_bayes]
    outs:
      - results/naive_bayes/summary.json
      - results/naive_bayes/scores.csv
      - results/naive_bayes/metrics.json: {cache: false}
    metrics:
      - results/scores/naive_bayes.json: {cache: false}

  compare:
    cmd: >-
      bearinglab compare results/al_forest results/al_forest_tuned results/naive_bayes
      --metric confident_accuracy --target 0.95 --output-dir results/comparison
    deps:
      # A summary names its run, so it changes whenever the files beside it do.
      - results/al_forest/summary.json
      - results/al_forest_tuned/summary.json
      - results/naive_bayes/summary.json
      - src/bearinglab
    outs:
      - results/comparison

plots:
  - Confident accuracy:
      x: labels
      y:
        results/al_forest/mean_curves.csv: [confident_accuracy, random/confident_accuracy]
      y_label: confident accuracy
  - results/tune/trials.csv:
      template: scatter
      x: classifier.n_estimators
      y: score
