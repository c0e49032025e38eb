"""Systems that learn traits from text, and their training on partitions."""
