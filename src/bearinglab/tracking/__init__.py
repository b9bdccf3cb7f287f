"""The only package that imports MLflow. Every use of it lies inside `session.mlflow_session`."""
