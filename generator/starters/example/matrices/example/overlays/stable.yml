role: gate
python_version: 3.13
