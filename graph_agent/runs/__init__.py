"""Games to and from a run folder, whose checkpoint holds them until the run is finished. Old formats too."""
