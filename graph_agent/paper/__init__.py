"""Reading the dataset of the GLEE paper (arXiv:2410.05254): its folders, and each game's configuration and moves."""
