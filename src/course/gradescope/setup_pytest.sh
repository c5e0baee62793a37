
python3 -c 'import pytest' || { apt-get update && apt-get install -y python3-pytest; }
